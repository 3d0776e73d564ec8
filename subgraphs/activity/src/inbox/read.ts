import {
  badCursor,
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
} from '@fanline/platform';
import type { Connection, Context, PageArgs } from '@fanline/platform';
import { findItems } from './find.ts';
import type { Item } from './item.ts';
import { toItems } from './items.ts';
import { KEY, prefixOf, publicItemId } from './key.ts';
import { headCursor, loadInbox } from './read-marks.ts';
import { latestOf, readOne, TOP, unreadOf, type Row } from './rows.ts';
import { ITEM_TYPES } from './types.ts';

export const MOST_ACTORS = 10;
const MOST_UNREAD = 100;

export interface ItemEdge {
  cursor: string;
  node: Item;
}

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
  const wanted = { start, items: size + 1, actors: MOST_ACTORS };
  const [{ items, stoppedAt }, head] = await Promise.all([
    findItems(context, latestOf(inbox, types), wanted),
    headCursor(context, inbox, types),
  ]);
  return {
    headCursor: head,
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
  const [inbox, rows] = await Promise.all([
    loadInbox(context, userId),
    readOne(context.platform, userId, key),
  ]);
  const [item] = (await toItems(context, inbox, rows, MOST_ACTORS)).items;
  return item ? toEdge(item) : null;
}

const budgetOfCounts = oncePer(({ meter }: Budget) => new Budget(meter));
const countOnce = perRequestByKey<string, Promise<number>>();

/**
 * It checks each unread item as the list does, so it can never count one that the list leaves out. It cannot go on from
 * a cursor, so an operation's counts have a budget of their own.
 */
export const countUnread = (
  request: Context,
  userId: bigint,
  { types }: { types?: string[] | null } = {},
): Promise<number> =>
  countOnce(request, `${userId} ${types?.join()}`, async () => {
    // A mutation's answer decides nothing, so it may use the memory as a query does.
    const loaded: Context['loaded'] = request.isQuery ? request.loaded : new Map();
    const context = { ...request, isQuery: true, loaded, budget: budgetOfCounts(request.budget) };
    const inbox = await loadInbox(context, userId);
    // The other types are counted as read.
    for (const type of ITEM_TYPES) if (types?.includes(type.name) === false) inbox.marks.set(type, MAX_ID);
    if ([...inbox.marks.values()].every((mark) => mark >= inbox.lastNumber)) return 0;
    return (await findItems(context, unreadOf(inbox), { start: TOP, items: MOST_UNREAD, actors: 1 })).items
      .length;
  });
