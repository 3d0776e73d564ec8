// Reads the newest posts that have some terms. It goes back in windows of time, each sized by what the earlier ones held.
// So a common word costs no more than a page's worth of its posts, and a rare one a few windows.
import { batchOf, ID_TIME_SHIFT, longRead, type Context, type Statement } from '@fanline/platform';
import type { PostKey } from '../hydration/key.ts';
import type { Filter } from '../sources/filter.ts';
import type { Entries } from '../sources/range.ts';
import { firstIdIn, periodsBetween, startOfWindow, tickOf } from './periods.ts';
import { termOf } from './terms.ts';

/** A post must have all of `allOf`, and one of `scopes`. */
export interface Sought {
  allOf: number[];
  scopes: number[];
}

/** About an hour. */
const FIRST_TICKS = 256;
const MOST_GROWTH = 64;
/** A window with this many matches is given up for a shorter one. No batch of a list is as large. */
const CROWD = 2000;

const newestSql = (matches: string): string =>
  `SELECT id, "authorId", count(*) OVER ()::int AS matches FROM ${matches} AS found ORDER BY id DESC, "authorId" DESC LIMIT $10`;

const readWindow: Statement<PostKey & { matches: number }> = {
  name: 'search-window',
  text: newestSql('find_post_terms($1, $2, $3, $4, $5, $6, $7, $8, $9)'),
  // This is that function's body. Citus has bitmap scans on, and its nodes may lack the function.
  sharded: newestSql(`(SELECT post_id AS id, author_id AS "authorId" FROM post_terms
    WHERE terms && $4::int[] AND terms @> $1::int[] AND terms && $2::int[] AND terms && $3::int[] AND post_id + 0 >= $5::bigint
      AND (post_id + 0, author_id) < ($6::bigint, $7::bigint) AND author_id::text || ':' || audience::text <> ALL($8::text[])
    LIMIT $9::bigint)`),
};

/** It always fills the batch or reaches the end, so that only the list's own budget can make a page short. */
export async function newestWithTerms(
  context: Context,
  { allOf, scopes }: Sought,
  { before, limit, filter, hidden }: { before: PostKey; limit: number; filter: Filter; hidden: string[] },
): Promise<Entries> {
  const kinds = filter.kinds?.map((kind) => termOf('kind', kind));
  const found: PostKey[] = [];

  const read = (start: number, end: number, most: number) =>
    longRead(context, 0, async () => {
      const periods = periodsBetween(start, end).map((period) => termOf('period', period));
      // Without kinds, the periods stand in for them, since that narrows no further.
      const terms = [allOf, scopes, kinds ?? periods, periods];
      const bounds = [firstIdIn(start), before.id, before.authorId, hidden, most, limit - found.length];
      const since = performance.now();
      const rows = await context.platform.db.query(readWindow, ...terms, ...bounds);
      // Nobody knows beforehand how much of the index it takes to find that two words never meet.
      context.budget.meter.charge(performance.now() - since);
      return rows;
    });

  let end = tickOf(before.id) + 1;
  // The first window also takes whatever is dated after the present.
  const top = Math.min(end, tickOf(BigInt(Date.now()) << ID_TIME_SHIFT) + 1);
  let [ticks, hasMetCrowd] = [FIRST_TICKS, false];
  while (end > 0 && found.length < limit) {
    const start = startOfWindow(Math.min(end, top), ticks);
    const length = Math.min(end, top) - start;
    // A window of one tick cannot be shortened, so it is read whole.
    const rows = await read(start, end, length > 1 ? CROWD : Number.MAX_SAFE_INTEGER);
    if (length > 1 && rows[0]?.matches === CROWD) {
      [ticks, hasMetCrowd] = [Math.ceil(length / 4), true];
      continue;
    }
    found.push(...rows.map(({ id, authorId }) => ({ id, authorId })));
    end = start;
    if (!hasMetCrowd) ticks = Math.ceil((top - end) * Math.min(MOST_GROWTH, (2 * limit) / found.length));
  }
  return batchOf(found, limit);
}
