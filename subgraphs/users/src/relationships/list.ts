// Lists of accounts by the time of a relationship, newest first.
import {
  badCursor,
  batchOf,
  decodeCursor,
  defineRead,
  encodeCursor,
  END_OF_TIME,
  MAX_ID,
} from '@fanline/platform';
import type { ActorPosition, Context, PageArgs, Source } from '@fanline/platform';
import { pageOfAccounts, type AccountConnection, type AccountList } from '../accounts/list.ts';

export interface Dated {
  id: bigint;
  at: Date;
}

export type ListOfAccount = (context: Context, userId: bigint, args: PageArgs) => Promise<AccountConnection>;

/** The parameters of a read that gives a page of `Dated` rows of one account. */
export const PAGE_TYPES = { userId: 'bigint', at: 'timestamptz', id: 'bigint', limit: 'bigint' };

/** As many pages as one request can ask for under one page of accounts. */
export const PAGES_IN_A_STATEMENT = 100;

/** Where a list by time starts, and its cursors. `kind` names what it lists. */
export function orderByTime(
  kind: string,
  { after }: PageArgs,
): Pick<AccountList<Dated>, 'start' | 'cursorOf'> {
  const [ms, id] = after == null ? [END_OF_TIME, MAX_ID] : decodeCursor(kind, after);
  if (ms > END_OF_TIME) throw badCursor();
  return {
    start: { id, at: new Date(Number(ms)) },
    cursorOf: (row) => encodeCursor(kind, row.at.getTime(), row.id),
  };
}

export const pageByTime = (
  context: Context,
  args: PageArgs,
  list: Pick<AccountList<Dated>, 'source' | 'holds'>,
): Promise<AccountConnection> =>
  pageOfAccounts<Dated>(context, args, { ...list, ...orderByTime('user', args) });

const toDated = ({ actor, since }: ActorPosition): Dated => ({ id: BigInt(actor), at: since });

/** A page of an association's actors, where those are accounts. */
export function pageOfActors(
  context: Context,
  args: PageArgs,
  actors: Source<ActorPosition>,
  holds?: AccountList<Dated>['holds'],
): Promise<AccountConnection> {
  const source: Source<Dated> = async ({ id, at }, limit) => {
    const batch = await actors({ actor: String(id), since: at }, limit);
    return batch && { candidates: batch.candidates.map(toDated), next: batch.next && toDated(batch.next) };
  };
  return pageByTime(context, args, { source, holds });
}

/** Makes the list of one account's own rows that meet a condition, by a time column. A partial index must match it. */
export function defineOwnList(
  name: string,
  time: string,
  where: string,
  holds?: (context: Context, userId: bigint, otherId: bigint) => Promise<boolean>,
): ListOfAccount {
  // A row comparison on the index's own columns makes the last page as cheap as the first.
  const text = `SELECT other_id AS id, ${time} AS at FROM relationships
    WHERE user_id = :userId AND ${where} AND (${time}, other_id) < (:at, :id) ORDER BY ${time} DESC, other_id DESC LIMIT :limit`;
  const read = defineRead<Dated>({
    name,
    types: PAGE_TYPES,
    text,
    ofEach: true,
    mostCalls: PAGES_IN_A_STATEMENT,
  });
  return (context, userId, args) =>
    pageByTime(context, args, {
      source: async ({ at, id }, limit) =>
        batchOf(await read(context.platform.db, { userId, at, id, limit }), limit),
      holds: holds && (({ id }) => holds(context, userId, id)),
    });
}
