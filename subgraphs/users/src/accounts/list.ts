import { pageSize, toConnection, walk } from '@fanline/platform';
import type { Connection, Context, PageArgs, Source } from '@fanline/platform';
import { canFind } from '../visibility/rules.ts';
import type { Account } from './account.ts';
import { viewerOf } from './caller.ts';
import { findAccount } from './find.ts';

export type AccountConnection<Row = object> = Connection<Row & { cursor: string; node: Account }>;

/** An ordered list of accounts. Each row names an account, and is also a position in the list. */
export interface AccountList<Row extends { id: bigint }> {
  start: Row;
  source: Source<Row>;
  /** The list's own condition, beyond the caller's right to see the account. */
  holds?(row: Row, account: Account): Promise<boolean>;
  cursorOf(row: Row): string;
  /** Set if the caller's own words choose the accounts. It then has no limited ones; see also `Budget.forOneList`. */
  isSearch?: true;
}

/** A page of the list, with the accounts that the caller may see. */
export async function pageOfAccounts<Row extends { id: bigint }>(
  context: Context,
  args: PageArgs,
  list: AccountList<Row>,
): Promise<AccountConnection<Row>> {
  type Edges = AccountConnection<Row>['edges'];
  const [size, viewer] = [pageSize(args), await viewerOf(context)];
  const toEdges = async (row: Row): Promise<Edges> => {
    const node = await findAccount(context, row.id);
    return node && (!list.isSearch || canFind(viewer, node)) && (!list.holds || (await list.holds(row, node)))
      ? [{ cursor: list.cursorOf(row), node, ...row }]
      : [];
  };
  const keep = async (rows: Row[]): Promise<Edges> => (await Promise.all(rows.map(toEdges))).flat();
  const budget = list.isSearch ? context.budget.forOneList() : context.budget;
  const { items, stoppedAt } = await walk(budget, { ...list, keep }, size + 1);
  return toConnection(items, size, args, stoppedAt && list.cursorOf(stoppedAt));
}
