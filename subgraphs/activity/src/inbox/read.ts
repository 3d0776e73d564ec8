import {
  badCursor,
  batchOf,
  Budget,
  cursorParts,
  DAY_MS,
  encodeCursor,
  END_OF_TIME,
  MAX_ID,
  oncePer,
  pageSize,
  parseId,
  perRequestByKey,
  toConnection,
  walk,
} from '@fanline/platform';
import type { Config, Connection, Context, PageArgs, Statement } from '@fanline/platform';
import { readActors, type Actors } from './actors.ts';
import { KEY, PREFIX_SQL, prefixOf, publicItemId, topicOf } from './key.ts';
import { headCursor, loadInbox, type Inbox } from './read-marks.ts';
import { openTopic } from './rules.ts';
import type { OpenTopic } from './topic.ts';
import { ITEM_TYPES } from './types.ts';

export const MOST_ACTORS = 10;
const MOST_UNREAD = 100;

interface Position {
  key: string;
  updatedAt: Date;
}

interface Row extends Position {
  /** That of its latest notification; 0 if it has had none. */
  number: bigint;
}

export interface Item extends OpenTopic, Row {
  actors: Actors;
  isUnread: boolean;
}

export interface ItemEdge {
  cursor: string;
  node: Item;
}

export const oldestKept = ({ INBOX_DAYS }: Config): Date => new Date(Date.now() - INBOX_DAYS * DAY_MS);

const COLUMNS = 'key, ring AS number, updated_at AS "updatedAt"';

/**
 * Merges one index range for each type, so that a read passes over no item of a type that it does not want. $1 is the
 * owner, $2 the oldest time and $3 the limit.
 */
const ofEachType = (
  name: string,
  where: (prefix: string, at: number) => string,
  order: string,
): Statement<Row> => ({
  name,
  text: `SELECT * FROM (${ITEM_TYPES.map(prefixOf)
    .map(
      (prefix, at) => `(SELECT ${COLUMNS} FROM inbox_items
      WHERE user_id = $1 AND ${PREFIX_SQL} = '${prefix}' AND updated_at >= $2 AND ${where(prefix, at)} ORDER BY ${order} LIMIT $3)`,
    )
    .join(' UNION ALL ')}) AS items ORDER BY ${order} LIMIT $3`,
});

const readLatest = ofEachType(
  'list-inbox-items',
  (prefix) => `num_nulls(key) = 0 AND '${prefix}' = ANY($4::text[]) AND (updated_at, key) < ($5, $6)`,
  '"updatedAt" DESC, key DESC',
);

const readUnread = ofEachType(
  'list-unread-items',
  (_prefix, at) => `ring <> 0 AND ring > ($4::bigint[])[${at + 1}] AND ring < $5`,
  'number DESC',
);

const readOne: Statement<Row> = {
  name: 'read-inbox-item',
  text: `SELECT ${COLUMNS} FROM inbox_items WHERE user_id = $1 AND key = $2`,
};

const cursorOf = ({ updatedAt, key }: Position): string => encodeCursor('inbox', updatedAt.getTime(), key);

function parseCursor(cursor: string | null | undefined): Position {
  if (cursor == null) return { updatedAt: new Date(END_OF_TIME), key: '' };
  const [time, key = ''] = cursorParts('inbox', cursor);
  const ms = parseId(time);
  if (ms === null || ms > END_OF_TIME || !KEY.test(key)) throw badCursor();
  return { updatedAt: new Date(Number(ms)), key };
}

/** An edge for each row that the rules show. */
async function toEdges(
  context: Context,
  inbox: Inbox,
  rows: Row[],
  actorsWanted = MOST_ACTORS,
): Promise<ItemEdge[]> {
  const toEdge = async (row: Row): Promise<ItemEdge[]> => {
    const topic = await openTopic(context, inbox.userId, topicOf(row.key));
    const actors = topic && (await readActors(context, topic, actorsWanted));
    if (!topic || !actors) return [];
    const isUnread = row.number > (inbox.marks.get(topic.type) ?? 0n);
    return [{ cursor: cursorOf(row), node: { actors, isUnread, ...topic, ...row } }];
  };
  return (await Promise.all(rows.map(toEdge))).flat();
}

export async function listInbox(
  context: Context,
  userId: bigint,
  args: PageArgs & { types?: string[] | null },
): Promise<Connection<ItemEdge> & { headCursor: string }> {
  const { db, config } = context.platform;
  const [size, start] = [pageSize(args), parseCursor(args.after)];
  const types = ITEM_TYPES.filter(({ name }) => args.types?.includes(name) ?? true).map(prefixOf);
  // The head is read before the items, so the list has every notification that the head covers.
  const inbox = await loadInbox(context, userId);
  const { items, stoppedAt } = await walk<Row, Position, ItemEdge>(
    context.budget,
    {
      start,
      source: async ({ updatedAt, key }, limit) =>
        batchOf(await db.query(readLatest, userId, oldestKept(config), limit, types, updatedAt, key), limit),
      keep: (rows) => toEdges(context, inbox, rows),
    },
    size + 1,
  );
  return {
    ...toConnection(items, size, args, stoppedAt && cursorOf(stoppedAt)),
    headCursor: headCursor(inbox, types),
  };
}

export async function findEdge(
  context: Context,
  userId: bigint,
  { id }: { id: string },
): Promise<ItemEdge | null> {
  const { db, config } = context.platform;
  const key = id.slice(publicItemId(userId, '').length);
  if (id !== publicItemId(userId, key) || !KEY.test(key)) return null;
  const [inbox, rows] = await Promise.all([loadInbox(context, userId), db.query(readOne, userId, key)]);
  const kept = rows.filter(({ updatedAt }) => updatedAt >= oldestKept(config));
  return (await toEdges(context, inbox, kept))[0] ?? null;
}

const budgetOfCounts = oncePer(({ meter }: Budget) => new Budget(meter));
const countOnce = perRequestByKey<bigint, Promise<number>>();

/**
 * It checks each unread item as the list does, so it can never count one that the list leaves out. It cannot go on from
 * a cursor, so an operation's counts have a budget of their own.
 */
export const countUnread = (request: Context, userId: bigint): Promise<number> =>
  countOnce(request, userId, async () => {
    const context = { ...request, budget: budgetOfCounts(request.budget) };
    const { db, config } = context.platform;
    const inbox = await loadInbox(context, userId);
    const marks = [...inbox.marks.values()];
    if (marks.every((mark) => mark >= inbox.lastNumber)) return 0;
    const { items } = await walk<Row, Pick<Row, 'number'>, ItemEdge>(
      context.budget,
      {
        start: { number: MAX_ID },
        source: async ({ number }, limit) =>
          batchOf(await db.query(readUnread, userId, oldestKept(config), limit, marks, number), limit),
        keep: (rows) => toEdges(context, inbox, rows, 1),
      },
      MOST_UNREAD,
    );
    return items.length;
  });
