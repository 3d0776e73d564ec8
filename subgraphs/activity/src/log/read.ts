import {
  badCursor,
  badInput,
  cursorParts,
  encodeCursor,
  MAX_PAGE,
  pageSize,
  parseId,
  Refusal,
  toConnection,
} from '@fanline/platform';
import type { ChangeEvent, Connection, Context, PageArgs, Sql, Statement } from '@fanline/platform';
import { requireStaff } from '@fanline/users';
import { TYPES } from './changes.ts';
import { EVENT_COLUMNS, toPublicEvent, type PublicEvent } from './stored.ts';

/** A page looks at this many events at most, however few of them have the wanted types. */
const WINDOW = 20_000;

// The window's last event is given whatever its type, so that a reader of rare types still moves on with the log.
const readPage: Statement<ChangeEvent & { seen: bigint }> = {
  name: 'list-change-events',
  text: `SELECT ${EVENT_COLUMNS}, seen FROM (
      SELECT *, row_number() OVER in_order AS seen, lead(position) OVER in_order IS NULL AS is_last
      FROM (SELECT * FROM change_events WHERE position > $1 ORDER BY position LIMIT ${WINDOW}) AS looked_at
      WINDOW in_order AS (ORDER BY position)
    ) AS change_events WHERE type = ANY($2::text[]) OR is_last ORDER BY position LIMIT $3`,
};

const readExpired: Statement<{ upTo: bigint }> = {
  name: 'read-expired-position',
  text: 'SELECT expired_up_to AS "upTo" FROM change_log',
};

export const expiredUpTo = async (sql: Sql): Promise<bigint> => (await sql.query(readExpired))[0]?.upTo ?? 0n;

const cursorOf = (position: bigint): string => encodeCursor('event', position);

function parseCursor(cursor: string): bigint {
  const position = parseId(cursorParts('event', cursor, 1)[0]);
  if (position === null) throw badCursor();
  return position;
}

export async function listEvents(
  context: Context,
  args: PageArgs & { types?: string[] | null },
): Promise<Connection<{ cursor: string; node: PublicEvent }>> {
  const { db, config } = context.platform;
  requireStaff(context);
  if (config.EVENT_DAYS === 0)
    throw new Refusal('FORBIDDEN', 'The operator has turned the event log off with EVENT_DAYS=0');
  const [size, types] = [pageSize(args, MAX_PAGE), [...new Set(args.types ?? TYPES)]];
  if (!types.every((type) => TYPES.includes(type)))
    throw badInput('types', `may hold only ${TYPES.join(', ')}`);
  const after = args.after == null ? 0n : parseCursor(args.after);

  const rows = await db.query(readPage, after, types, size + 1);
  // This is read second, so that it covers whatever expired before the rows were read.
  const expired = await expiredUpTo(db);
  if (args.after != null && after < expired)
    throw new Refusal(
      'EXPIRED_CURSOR',
      'Events after this cursor have expired; read from the start of the log, with no cursor',
    );

  const edges = rows
    .filter(({ type }) => types.includes(type))
    .map((row) => ({ cursor: cursorOf(row.position), node: toPublicEvent(row) }));
  const page = toConnection(edges, size, args, null);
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
