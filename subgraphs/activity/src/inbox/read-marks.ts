// An inbox numbers its notifications in the order in which they commit, and an item is unread while its latest number is
// above the mark of its type. So a mark covers nothing that was stored after the read, however early it happened.
import {
  badCursor,
  cursorParts,
  defineRowLoader,
  encodeCursor,
  journalCall,
  openCursor,
  sealCursor,
  parseId,
} from '@fanline/platform';
import type { Context, RowName, Statement } from '@fanline/platform';
import { requireWriter } from '@fanline/users';
import { NUMBERED, numberOf, prefixOf } from './key.ts';
import type { ItemType } from './topic.ts';
import { ITEM_TYPES } from './types.ts';

export const INBOX_TOPIC = 'inbox';

/** A write names this in the journal when it adds to an inbox or moves its marks, for `inboxChanged`. */
export const nameOfInbox = (userId: bigint): RowName => `${INBOX_TOPIC} ${userId}`;

export interface Inbox {
  userId: bigint;
  lastNumber: bigint;
  marks: Map<ItemType, bigint>;
}

/** The previous release knows only the array `read_marks`, so a numbered type's mark is written there too, and the higher counts. */
function markSql(type: ItemType): string {
  const number = numberOf(type);
  return `greatest((marks ->> '${type.name}')::bigint, ${number === null ? 0 : `read_marks[${number + 1}]`})`;
}

const loadRow = defineRowLoader<[bigint], { userId: bigint; lastNumber: bigint; marks: (string | null)[] }>(
  {
    name: 'read-inboxes',
    text: `SELECT user_id AS "userId", last_ring AS "lastNumber", ARRAY[${ITEM_TYPES.map(markSql).join()}]::text[] AS marks
      FROM inboxes WHERE user_id = ANY($1::bigint[])`,
  },
  ({ userId }) => [userId],
);

export async function loadInbox(context: Context, userId: bigint): Promise<Inbox> {
  const row = await loadRow(context, [userId]);
  const marks = new Map(ITEM_TYPES.map((type, at) => [type, BigInt(row?.marks[at] ?? 0)]));
  return { userId, lastNumber: row?.lastNumber ?? 0n, marks };
}

const HEAD = Buffer.from('inbox-head');

/** It is sealed, since hidden actions have numbers too. */
export const headCursor = (
  context: Context,
  { userId, lastNumber }: Inbox,
  prefixes: string[],
): Promise<string> =>
  sealCursor(context, HEAD, encodeCursor('inbox-head', userId, lastNumber, prefixes.join()));

// A cursor from before a restore can be ahead of the inbox, and must not mark what is yet to come.
const RAISED = new Map(
  ITEM_TYPES.map((type) => [
    type.name,
    `greatest(${markSql(type)}, CASE WHEN '${prefixOf(type)}' = ANY($3::text[]) THEN least(last_ring, $2) ELSE 0 END)`,
  ]),
);

const raiseMarks: Statement<never> = {
  name: 'raise-read-marks',
  text: `UPDATE inboxes SET marks = marks || jsonb_object('{${[...RAISED.keys()].join()}}', ARRAY[${[...RAISED.values()].join()}]::text[]),
    read_marks = ARRAY[${NUMBERED.map((name) => RAISED.get(name)).join()}] WHERE user_id = $1`,
};

export async function markRead(context: Context, upTo: string): Promise<bigint> {
  const { id } = await requireWriter(context);
  const [owner, last, types = ''] = cursorParts(
    'inbox-head',
    await openCursor(context, HEAD, upTo, 'upTo'),
    3,
  );
  const number = parseId(last);
  if (owner !== String(id) || number === null) throw badCursor('upTo');
  const prefixes = ITEM_TYPES.map(prefixOf).filter((prefix) => types.split(',').includes(prefix));
  await context.platform.db.commitAfter([journalCall([nameOfInbox(id)])], [raiseMarks, id, number, prefixes]);
  return id;
}

/** What the resolvers of `InboxState` get. A notice has its count already. */
export type MarkedInbox = Pick<Inbox, 'userId'> & { count?: number };
