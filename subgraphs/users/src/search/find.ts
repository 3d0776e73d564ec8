// `findUsers` is two lists, each in the order of the matching term: the caller's follows, and then everyone else.
// A page reads only as many terms of the second as it needs, however many match.
import {
  badCursor,
  batchOf,
  checkText,
  cursorParts,
  encodeCursor,
  parseId,
  probingRead,
  textFault,
} from '@fanline/platform';
import type { Batch, Context, PageArgs, Statement } from '@fanline/platform';
import type { Account } from '../accounts/account.ts';
import { viewerOf } from '../accounts/caller.ts';
import { pageOfAccounts, type AccountConnection } from '../accounts/list.ts';
import { followedByCaller } from '../follows/ids.ts';
import { loadRelationship } from '../relationships/standing.ts';
import { FOLLOWING } from '../visibility/states.ts';
import { endOfPrefix, termsOf, toPrefix } from './terms.ts';

const MOST_TEXT = 256;

export interface Match {
  id: bigint;
  term: string;
  isFollowed: boolean;
}

// It reads the terms of each followed account. No index can serve `left`, so the plan never walks all the matches.
const readFollowed: Statement<Match> = {
  name: 'find-followed-accounts',
  text: `SELECT user_id AS id, min(term) AS term, true AS "isFollowed" FROM search_terms
    WHERE user_id = ANY($1::bigint[]) AND left(term, length($2)) = $2
    GROUP BY user_id HAVING (min(term), user_id) > ($3, $4) ORDER BY 2, 1 LIMIT $5`,
};

const readAnyone: Statement<Match> = {
  name: 'find-any-accounts',
  text: `SELECT user_id AS id, term, false AS "isFollowed" FROM search_terms
    WHERE (term, user_id) > ($1, $2) AND term < $3 AND term <> '' ORDER BY term, user_id LIMIT $4`,
};

async function readMatches(
  context: Context,
  prefix: string,
  after: Match,
  limit: number,
): Promise<Batch<Match, Match> | null> {
  const { db } = context.platform;
  const followed = after.isFollowed ? await followedByCaller(context) : [];
  const read = (): Promise<Match[]> => db.query(readFollowed, followed, prefix, after.term, after.id, limit);
  const rows = followed.length > 0 ? await probingRead(context, followed.length, read) : [];
  if (!rows) return null;
  const [term, id] = after.isFollowed ? [prefix, 0n] : [after.term, after.id];
  if (rows.length < limit)
    rows.push(...(await db.query(readAnyone, term, id, endOfPrefix(prefix), limit - rows.length)));
  return batchOf(rows, limit);
}

/** The table may lag behind a name, so the account decides. One that matches twice is listed at its first term. */
async function holds(context: Context, prefix: string, match: Match, account: Account): Promise<boolean> {
  const first = termsOf(account).find((term) => term.startsWith(prefix));
  if (first === undefined || (!match.isFollowed && match.term !== first)) return false;
  const { state } = await loadRelationship(context, (await viewerOf(context)).id, account.id);
  return (state === FOLLOWING) === match.isFollowed;
}

// A cursor has colons between its parts, and a term has no line breaks.
export const cursorOfMatch = ({ id, term, isFollowed }: Match): string =>
  encodeCursor('match', Number(isFollowed), term.replaceAll(':', '\n'), id);

export function matchAt(cursor: string | null | undefined, prefix: string): Match {
  if (cursor == null) return { id: 0n, term: prefix, isFollowed: true };
  const [list, written = '', number] = cursorParts('match', cursor, 3);
  const [id, term] = [parseId(number), written.replaceAll('\n', ':')];
  if (id === null || !term.startsWith(prefix) || textFault(term, MOST_TEXT)) throw badCursor();
  return { id, term, isFollowed: list === '1' };
}

export const prefixIn = (text: string): string => toPrefix(checkText('text', text, MOST_TEXT));

export function findUsers(context: Context, args: PageArgs & { text: string }): Promise<AccountConnection> {
  const prefix = prefixIn(args.text);
  return pageOfAccounts<Match>(context, args, {
    start: matchAt(args.after, prefix),
    source: (after, limit) => readMatches(context, prefix, after, limit),
    holds: (match, account) => holds(context, prefix, match, account),
    cursorOf: cursorOfMatch,
    isSearch: true,
  });
}
