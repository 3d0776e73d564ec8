import {
  badCursor,
  batchOf,
  Budget,
  cursorParts,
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
import type { Connection, Context, PageArgs } from '@fanline/platform';
import { toItems, type Item } from './items.ts';
import { KEY, prefixOf, publicItemId } from './key.ts';
import { headCursor, loadInbox } from './read-marks.ts';
import { readAbove, readLatest, readOne, type Row } from './rows.ts';
import { ITEM_TYPES } from './types.ts';

export const MOST_ACTORS = 10;
const MOST_UNREAD = 100;

export interface ItemEdge {
  cursor: string;
  node: Item;
}

/** Above every row, in either order. */
const TOP: Row = { key: '', updatedAt: new Date(END_OF_TIME), number: MAX_ID };

const cursorOf = ({ updatedAt, key }: Row): string => encodeCursor('inbox', updatedAt.getTime(), key);

function parseCursor(cursor: string | null | undefined): Row {
  if (cursor == null) return TOP;
  const [time, key = ''] = cursorParts('inbox', cursor);
  const ms = parseId(time);
  if (ms === null || ms > END_OF_TIME || !KEY.test(key)) throw badCursor();
  return { key, updatedAt: new Date(Number(ms)), number: 0n };
}

const toEdge = (node: Item): ItemEdge => ({ cursor: cursorOf(node), node });

export async function listInbox(
  context: Context,
  userId: bigint,
  args: PageArgs & { types?: string[] | null },
): Promise<Connection<ItemEdge> & { headCursor: string }> {
  const [size, start] = [pageSize(args), parseCursor(args.after)];
  const types = ITEM_TYPES.filter(({ name }) => args.types?.includes(name) ?? true).map(prefixOf);
  // The head is read before the items, so the list has every notification that the head covers.
  const inbox = await loadInbox(context, userId);
  const { items, stoppedAt } = await walk<Row, Row, Item>(
    context.budget,
    {
      start,
      source: async (after, limit) => batchOf(await readLatest(context, userId, types, after, limit), limit),
      keep: (rows) => toItems(context, inbox, rows, MOST_ACTORS),
    },
    size + 1,
  );
  return {
    headCursor: headCursor(inbox, types),
    ...toConnection(items.map(toEdge), size, args, stoppedAt && cursorOf(stoppedAt)),
  };
}

export async function findEdge(
  context: Context,
  userId: bigint,
  { id }: { id: string },
): Promise<ItemEdge | null> {
  const key = id.slice(publicItemId(userId, '').length);
  if (id !== publicItemId(userId, key) || !KEY.test(key)) return null;
  const [inbox, rows] = await Promise.all([loadInbox(context, userId), readOne(context, userId, key)]);
  const [item] = await toItems(context, inbox, rows, MOST_ACTORS);
  return item ? toEdge(item) : null;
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
    const inbox = await loadInbox(context, userId);
    const marks = [...inbox.marks.values()];
    if (marks.every((mark) => mark >= inbox.lastNumber)) return 0;
    const { items } = await walk<Row, Row, Item>(
      context.budget,
      {
        start: TOP,
        source: async (after, limit) => batchOf(await readAbove(context, userId, marks, after, limit), limit),
        keep: (rows) => toItems(context, inbox, rows, 1),
      },
      MOST_UNREAD,
    );
    return items.length;
  });
