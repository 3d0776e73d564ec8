import {
  byOwners,
  columnsOf,
  defineIdLoader,
  defineLoader,
  keptInMemory,
  parseId,
  Prisma,
} from '@fanline/platform';
import type { Statement } from '@fanline/platform';
import type { Space } from '../visibility/spaces.ts';

export const publicSpaceId = (id: bigint): string => `s${id}`;

export const parseSpaceId = (id: string): bigint | null => (id.startsWith('s') ? parseId(id.slice(1)) : null);

export const readSpaces = byOwners<Space>(
  'read-spaces',
  `SELECT ${columnsOf(Prisma.SpaceScalarFieldEnum, 'spaces')} FROM spaces`,
  'id',
);

/** Loads a space whoever is asking, even a deleted one. To show one, use `find.ts`. */
export const loadSpace = keptInMemory('space', defineIdLoader(readSpaces));

const readKeys: Statement<{ key: string; id: bigint }> = {
  name: 'read-space-keys',
  text: 'SELECT key, space_id AS id FROM space_keys WHERE key = ANY($1::text[])',
};

/** A key is one line, so the journal can name it. */
export const loadSpaceKey = keptInMemory(
  'space-key',
  defineLoader<string, { key: string; id: bigint }>({
    fetch: (db, keys) => db.lookUp(readKeys, keys),
    keyOf: ({ key }) => key,
  }),
);
