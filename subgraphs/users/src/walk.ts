import { pageSize, toConnection, type Connection, type Context, type PageArgs } from '@fanline/platform';
import { loadAccount, type Account } from './accounts/account.ts';
import { ifVisible } from './visible.ts';

// A request gives up after this many rows and answers with a short page and a cursor that goes on from there.
const MOST_ROWS = 20_000;
const LARGEST_STEP = 1000;

export type AccountConnection<Row = object> = Connection<Row & { cursor: string; node: Account }>;

/** An ordered source of accounts. It may be derived or stale, as long as `keep` checks a row against the truth. */
export interface Walk<Row extends { id: bigint }> {
  start: Row;
  next(after: Row, limit: number): Promise<Row[]>;
  keep?(row: Row, account: Account): Promise<boolean>;
  cursorOf(row: Row): string;
}

/** Walks until the page is full of accounts that the caller may see, or the source ends. */
export async function walkToPage<Row extends { id: bigint }>(
  context: Context,
  args: PageArgs,
  walk: Walk<Row>,
): Promise<AccountConnection<Row>> {
  const size = pageSize(args);
  const found: AccountConnection<Row>['edges'] = [];
  const toEdges = async (row: Row): Promise<typeof found> => {
    const node = await ifVisible(context, await loadAccount(context, row.id));
    return node && (!walk.keep || (await walk.keep(row, node)))
      ? [{ ...row, cursor: walk.cursorOf(row), node }]
      : [];
  };
  let position = walk.start;
  for (
    let limit = size + 1, walked = 0;
    walked < MOST_ROWS;
    walked += limit, limit = Math.min(4 * limit, LARGEST_STEP)
  ) {
    const rows = await walk.next(position, limit);
    found.push(...(await Promise.all(rows.map(toEdges))).flat());
    const last = rows[limit - 1];
    if (found.length > size || !last) return toConnection(found, size, args);
    position = last;
  }
  const { edges, pageInfo } = toConnection(found, size, args);
  return { edges, pageInfo: { ...pageInfo, hasNextPage: true, endCursor: walk.cursorOf(position) } };
}
