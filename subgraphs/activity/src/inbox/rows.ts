// Reads the stored rows of an inbox, before any rule has run.
import { DAY_MS, defineRead, type Config, type Context, type Read } from '@fanline/platform';
import { PREFIX_SQL, prefixOf } from './key.ts';
import { ITEM_TYPES } from './types.ts';

export interface Row {
  key: string;
  updatedAt: Date;
  /** That of its latest notification; 0 if it has had none. */
  number: bigint;
}

export const oldestKept = ({ INBOX_DAYS }: Config): Date => new Date(Date.now() - INBOX_DAYS * DAY_MS);

const COLUMNS = 'key, ring AS number, updated_at AS "updatedAt"';

const types = {
  userId: 'bigint',
  oldest: 'timestamptz',
  limit: 'bigint',
  prefixes: 'text[]',
  updatedAt: 'timestamptz',
  key: 'text',
  marks: 'bigint[]',
  number: 'bigint',
};

/** Merges one index range for each type, so that a read passes over no item of a type that it does not want. */
const ofEachType = (name: string, where: (prefix: string, at: number) => string, order: string): Read<Row> =>
  defineRead({
    name,
    types,
    text: `SELECT * FROM (${ITEM_TYPES.map(prefixOf)
      .map(
        (
          prefix,
          at,
        ) => `(SELECT ${COLUMNS} FROM inbox_items WHERE user_id = :userId AND ${PREFIX_SQL} = '${prefix}'
        AND updated_at >= :oldest AND ${where(prefix, at)} ORDER BY ${order} LIMIT :limit)`,
      )
      .join(' UNION ALL ')}) AS items ORDER BY ${order} LIMIT :limit`,
  });

const latest = ofEachType(
  'list-inbox-items',
  (prefix) =>
    `num_nulls(key) = 0 AND '${prefix}' = ANY(:prefixes) AND (updated_at, key) < (:updatedAt, :key)`,
  '"updatedAt" DESC, key DESC',
);

/** The rows of some types that come after a place in the list, latest activity first. */
export const readLatest = (
  { platform: { db, config } }: Context,
  userId: bigint,
  prefixes: string[],
  { updatedAt, key }: Row,
  limit: number,
): Promise<Row[]> => latest(db, { userId, oldest: oldestKept(config), limit, prefixes, updatedAt, key });

const above = ofEachType(
  'list-unread-items',
  (_prefix, at) => `ring <> 0 AND ring > (:marks)[${at + 1}] AND ring < :number`,
  'number DESC',
);

/** The rows whose numbers are above the mark of their type and below that of a row, highest first. */
export const readAbove = (
  { platform: { db, config } }: Context,
  userId: bigint,
  marks: bigint[],
  { number }: Row,
  limit: number,
): Promise<Row[]> => above(db, { userId, oldest: oldestKept(config), limit, marks, number });

const one = defineRead<Row>({
  name: 'read-inbox-item',
  types,
  text: `SELECT ${COLUMNS} FROM inbox_items WHERE user_id = :userId AND key = :key AND updated_at >= :oldest`,
  ofEach: true,
  isShort: true,
});

export const readOne = ({ platform: { db, config } }: Context, userId: bigint, key: string): Promise<Row[]> =>
  one(db, { userId, key, oldest: oldestKept(config) });
