// Lets a subscription tell whether a change of an account's own rows can have altered what it sees. A mute, for one, cannot.
import type { Platform } from '@fanline/platform';
import { noRelationship } from './relationship.ts';
import { narrowestAudienceOf } from '../visibility/audiences.ts';
import { isBlockedEitherWay } from '../visibility/rules.ts';
import { NONE } from '../visibility/states.ts';

/** An account's relationship with an author, or its membership of a space. */
export interface OwnAccess {
  name: string;
  version: number;
  /** All that the rules for seeing read of the row. */
  access: string;
}

/** By the id of each author, and of each space. A row that does not exist has the version 0. */
export async function readOwnAccess(
  { db: { prisma } }: Platform,
  userId: bigint,
  authorIds: bigint[],
  spaceIds: bigint[],
): Promise<Record<'ofAuthor' | 'ofSpace', (id: bigint) => OwnAccess>> {
  const [relationships, memberships] = await Promise.all([
    prisma.relationship.findMany({ where: { userId, otherId: { in: authorIds } } }),
    spaceIds.length > 0 ? prisma.membership.findMany({ where: { userId, spaceId: { in: spaceIds } } }) : [],
  ]);
  const byAuthor = new Map(relationships.map((row) => [row.otherId, row]));
  const bySpace = new Map(memberships.map((row) => [row.spaceId, row]));
  return {
    ofAuthor(id) {
      const row = byAuthor.get(id) ?? noRelationship(userId, id);
      return {
        name: `author ${id}`,
        version: row.version,
        access: `${narrowestAudienceOf(row)} ${isBlockedEitherWay(row)}`,
      };
    },
    ofSpace(id) {
      const { version = 0, state = NONE, role = 0 } = bySpace.get(id) ?? {};
      return { name: `space ${id}`, version, access: `${state} ${role}` };
    },
  };
}

/** After two changes the row may be as it was, and yet a notice may have shown what lay between them. */
export const mayDiffer = (before: OwnAccess | undefined, now: OwnAccess): boolean =>
  before?.access !== now.access || now.version > before.version + 1;
