// Reads the stored rows of an inbox, before any rule has run.
import { DAY_MS, defineRead, END_OF_TIME, MAX_ID } from '@fanline/platform';
import type { Config, Platform, Read } from '@fanline/platform';
import { PREFIX_SQL, prefixOf, topicOf } from './key.ts';
import type { Inbox } from './read-marks.ts';
import { ITEM_TYPES } from './types.ts';

export interface Row {
  key: string;
  updatedAt: Date;
  /** That of its latest notification; 0 if it has had none. */
  number: bigint;
}

/** Above every row, in each listing. */
export const TOP: Row = { key: '', updatedAt: new Date(END_OF_TIME), number: MAX_ID };

/** Some of an inbox's rows, in an order. */
export interface Listing {
  inbox: Inbox;
  /** Two listings of one name have the same rows. */
  name: string;
  /** An item that proves to be read is left out, like a hidden one. */
  isOfUnread?: true;
  read(platform: Platform, after: Row, limit: number): Promise<Row[]>;
  has(row: Row): boolean;
  isBelow(row: Row, other: Row): boolean;
}

export const oldestKept = ({ INBOX_DAYS }: Config): Date => new Date(Date.now() - INBOX_DAYS * DAY_MS);

const SELECT = `SELECT key, ring AS number, updated_at AS "updatedAt" FROM inbox_items
  WHERE user_id = :userId AND updated_at >= :oldest`;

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
        (prefix, at) =>
          `(${SELECT} AND ${PREFIX_SQL} = '${prefix}' AND ${where(prefix, at)} ORDER BY ${order} LIMIT :limit)`,
      )
      .join(' UNION ALL ')}) AS items ORDER BY ${order} LIMIT :limit`,
  });

const readLatest = ofEachType(
  'list-inbox-items',
  (prefix) =>
    `num_nulls(key) = 0 AND '${prefix}' = ANY(:prefixes) AND (updated_at, key) < (:updatedAt, :key)`,
  '"updatedAt" DESC, key DESC',
);

/** The rows of some types, latest activity first. */
export const latestOf = (inbox: Inbox, prefixes: string[]): Listing => ({
  inbox,
  name: `${inbox.userId} latest ${prefixes.join()}`,
  read: ({ db, config }, { updatedAt, key }, limit) =>
    readLatest(db, { userId: inbox.userId, oldest: oldestKept(config), limit, prefixes, updatedAt, key }),
  has: ({ key }) => prefixes.includes(prefixOf(topicOf(key).type)),
  isBelow: (row, other) =>
    (row.updatedAt.getTime() - other.updatedAt.getTime() || (row.key < other.key ? -1 : 0)) < 0,
});

const readAbove = ofEachType(
  'list-unread-items',
  (_prefix, at) => `ring <> 0 AND ring > (:marks)[${at + 1}] AND ring < :number`,
  'number DESC',
);

export const isUnread = ({ marks }: Inbox, { key, number }: Row, { type } = topicOf(key)): boolean =>
  number > (marks.get(type) ?? 0n);

/** The rows with a notification above their mark, latest notification first. */
export function unreadOf(inbox: Inbox): Listing {
  const [{ userId }, marks] = [inbox, [...inbox.marks.values()]];
  return {
    inbox,
    name: `${userId} unread ${marks.join()}`,
    isOfUnread: true,
    read: ({ db, config }, { number }, limit) =>
      readAbove(db, { userId, oldest: oldestKept(config), limit, marks, number }),
    has: (row) => isUnread(inbox, row),
    isBelow: (row, other) => row.number < other.number,
  };
}

const readQuiet = defineRead<Row>({
  name: 'list-quiet-items',
  types,
  text: `${SELECT} AND quiet_ring > :number ORDER BY quiet_ring LIMIT :limit`,
});

/** The rows that have had an action since the inbox's last number was `number`. With `limit` or more, there may be others. */
export async function readActedOn(
  { db, config }: Platform,
  userId: bigint,
  number: bigint,
  limit: number,
): Promise<Row[]> {
  const values = { userId, oldest: oldestKept(config), limit };
  const [notified, quiet] = await Promise.all([
    readAbove(db, { marks: ITEM_TYPES.map(() => number), number: MAX_ID, ...values }),
    readQuiet(db, { number, ...values }),
  ]);
  return [...notified, ...quiet];
}

const readByKey = defineRead<Row>({
  name: 'read-inbox-item',
  types,
  text: `${SELECT} AND key = :key`,
  ofEach: true,
  isShort: true,
});

export const readOne = ({ db, config }: Platform, userId: bigint, key: string): Promise<Row[]> =>
  readByKey(db, { userId, key, oldest: oldestKept(config) });
