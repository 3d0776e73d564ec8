// An inbox numbers its rings in the order in which they commit, and an item is unread while its latest ring is above the
// mark of its type. So a mark covers nothing that was stored after the read, however early it happened.
import { badCursor, cursorParts, defineRowLoader, encodeCursor, parseId } from '@fanline/platform';
import type { Context, Statement } from '@fanline/platform';
import { requireWriter } from '@fanline/users';
import { ITEM_TYPES } from './topic.ts';

export interface Inbox {
  userId: bigint;
  lastRing: bigint;
  /** In the order of ITEM_TYPES. */
  marks: bigint[];
}

const loadRow = defineRowLoader<[bigint], { userId: bigint; lastRing: bigint; marks: string[] }>(
  {
    name: 'read-inboxes',
    text: `SELECT user_id AS "userId", last_ring AS "lastRing", read_marks::text[] AS marks
      FROM inboxes WHERE user_id = ANY($1::bigint[])`,
  },
  ({ userId }) => [userId],
);

export async function loadInbox(context: Context, userId: bigint): Promise<Inbox> {
  const row = await loadRow(context, [userId]);
  return {
    userId,
    lastRing: row?.lastRing ?? 0n,
    marks: ITEM_TYPES.map((_type, at) => BigInt(row?.marks[at] ?? 0)),
  };
}

/** `types` are positions in ITEM_TYPES. */
export const headCursor = ({ userId, lastRing }: Inbox, types: number[]): string =>
  encodeCursor('inbox-head', userId, lastRing, types.join());

// A cursor from before a restore can be ahead of the inbox, and must not mark what is yet to come.
const raiseMarks: Statement<never> = {
  name: 'raise-read-marks',
  text: `UPDATE inboxes SET read_marks = ARRAY[${ITEM_TYPES.map(
    (_type, at) => `greatest(read_marks[${at + 1}], least(last_ring, ($2::bigint[])[${at + 1}]))`,
  ).join()}] WHERE user_id = $1`,
};

export async function markRead(context: Context, upTo: string): Promise<bigint> {
  const { id } = await requireWriter(context);
  const [owner, last, types = ''] = cursorParts('inbox-head', upTo, 3);
  const ring = parseId(last);
  if (owner !== String(id) || ring === null) throw badCursor('upTo');
  const marks = ITEM_TYPES.map((_type, at) => (types.split(',').includes(String(at)) ? ring : 0n));
  await context.platform.db.query(raiseMarks, id, marks);
  return id;
}

/** What the resolver of the answer to `markInboxRead` needs. */
export type MarkedInbox = Pick<Inbox, 'userId'>;
