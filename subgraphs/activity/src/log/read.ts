import {
  badCursor,
  badInput,
  cursorParts,
  encodeCursor,
  MAX_ID,
  MAX_PAGE,
  pageSize,
  parseId,
  Refusal,
  toConnection,
} from '@fanline/platform';
import type { ChangeEvent, Connection, Context, PageArgs, Queries, Statement } from '@fanline/platform';
import { requireStaff } from '@fanline/users';
import { TYPES } from './changes.ts';
import { EVENT_COLUMNS, toPublicEvent, type ListedEvent } from './stored.ts';

/** A page looks at this many events at most, however few of them have the wanted types. */
const WINDOW = 20_000;

type Row = ChangeEvent & { seen: bigint };
type Args = PageArgs & { types?: string[] | null };
type Edge = { cursor: string; node: ListedEvent };

// The window's last event is given whatever its type, so that a reader of rare types still moves on with the log.
const defineRead = (name: string, beyond: '>' | '<', order: string): Statement<Row> => ({
  name,
  text: `SELECT ${EVENT_COLUMNS}, seen FROM (
      SELECT *, row_number() OVER in_order AS seen, lead(position) OVER in_order IS NULL AS is_last
      FROM (SELECT * FROM change_events WHERE position ${beyond} $1 ORDER BY ${order} LIMIT ${WINDOW}) AS looked_at
      WINDOW in_order AS (ORDER BY ${order})
    ) AS change_events WHERE type = ANY($2::text[]) OR is_last ORDER BY ${order} LIMIT $3`,
});

const readPage = defineRead('list-change-events', '>', 'position');
const readRecent = defineRead('list-recent-change-events', '<', 'position DESC');

const readExpired: Statement<{ upTo: bigint }> = {
  name: 'read-expired-position',
  text: 'SELECT expired_up_to AS "upTo" FROM change_log',
};

export const expiredUpTo = async (sql: Queries): Promise<bigint> =>
  (await sql.query(readExpired))[0]?.upTo ?? 0n;

const cursorOf = (position: bigint): string => encodeCursor('event', position);

function parseCursor(cursor: string): bigint {
  const position = parseId(cursorParts('event', cursor, 1)[0]);
  if (position === null) throw badCursor();
  return position;
}

/** The types to give, if the caller may read the log at all. */
function checkRead(context: Context, args: Args): string[] {
  requireStaff(context);
  if (context.platform.config.EVENT_DAYS === 0)
    throw new Refusal('FORBIDDEN', 'The operator has turned the event log off with EVENT_DAYS=0');
  const types = [...new Set(args.types ?? TYPES)];
  if (!types.every((type) => TYPES.includes(type)))
    throw badInput('types', `may hold only ${TYPES.join(', ')}`);
  // Only the backend learns who voted for what.
  return context.caller.isService ? types : types.filter((type) => !type.startsWith('vote.'));
}

const edgesOf = (rows: Row[], types: string[]): Edge[] =>
  rows
    .filter(({ type }) => types.includes(type))
    .map((row) => ({ cursor: cursorOf(row.position), node: { stored: row, ...toPublicEvent(row) } }));

export async function listEvents(context: Context, args: Args): Promise<Connection<Edge>> {
  const { db } = context.platform;
  const [types, size] = [checkRead(context, args), pageSize(args, MAX_PAGE)];
  const after = args.after == null ? 0n : parseCursor(args.after);

  const rows = await db.coordinator.query(readPage, after, types, size + 1);
  // This is read second, so that it covers whatever expired before the rows were read.
  const expired = await expiredUpTo(db.coordinator);
  if (args.after != null && after < expired)
    throw new Refusal(
      'EXPIRED_CURSOR',
      'Events after this cursor have expired; read from the start of the log, with no cursor',
    );

  const page = toConnection(edgesOf(rows, types), size, args, null);
  const isFull = page.pageInfo.hasNextPage;
  const last = rows.at(-1);
  const end = cursorOf(!isFull && last ? last.position : after > expired ? after : expired);
  return {
    edges: page.edges,
    pageInfo: {
      ...page.pageInfo,
      hasNextPage: isFull || last?.seen === BigInt(WINDOW),
      endCursor: (isFull && page.pageInfo.endCursor) || end,
    },
  };
}

export async function listRecentEvents(context: Context, args: Args): Promise<Connection<Edge>> {
  const [types, size] = [checkRead(context, args), pageSize(args)];
  const before = args.after == null ? MAX_ID : parseCursor(args.after);
  const rows = await context.platform.db.coordinator.query(readRecent, before, types, size + 1);
  const [edges, last] = [edgesOf(rows, types), rows.at(-1)];
  const stoppedAt = edges.length <= size && last?.seen === BigInt(WINDOW) ? cursorOf(last.position) : null;
  return toConnection(edges, size, args, stoppedAt);
}
