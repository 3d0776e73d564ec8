// The newest posts of a set of authors. Each statement walks one short index range for each author; a plain join would read
// all of their posts. Citus cannot run these statements, so `sharded.ts` does the same there.
// The functions named `…Sql` take a query with the column `author_id`, which is called `given` inside.
import { defineRead, type Platform, type Read } from '@fanline/platform';
import type { Candidate } from '../hydration/load.ts';
import { SHOWN_AUTHOR_SQL } from '../policy/prefilters.ts';
import type { Rule } from '../policy/rule.ts';
import { candidatesOfVersions, versionSql, type Versions } from './cache.ts';
import { forEachFilter, narrowingOf, WHOLE_FEED, type Narrowing } from './filter.ts';
import {
  KEY,
  NEWEST_FIRST,
  newestOfAuthorSql,
  WANTED_TYPES,
  wantedValues,
  type Parts,
  type Wanted,
} from './range.ts';
import { newestOnShards } from './sharded.ts';

/** One author's newest posts, as `post`. Each kind is a range of its own in the index. */
function inRange({ where, isByKind }: Narrowing, parts: Parts): string {
  const newest = (condition: string): string => newestOfAuthorSql('given.author_id', condition, parts);
  if (!isByKind) return `LATERAL (${newest(where)}) AS post`;
  return `LATERAL (SELECT of_kind.* FROM unnest(:kinds) AS wanted_kind,
    LATERAL (${newest(`${where} AND kind = wanted_kind`)}) AS of_kind ORDER BY id DESC LIMIT ${parts.limit ?? ':limit'}) AS post`;
}

/**
 * Narrows many authors at one index probe each. Only the :limit authors who posted last can be on the page, and no post of
 * it is older than the last of those. Each row has `author_id`, and `oldest_id`, below which none of the page's posts lies.
 * `checks` ends a FROM clause with the row `post`. It runs after the sort, and only until the limit is reached.
 */
export const narrowSql = (narrowing: Narrowing, authors: string, checks = ''): string =>
  `SELECT *, CASE WHEN count(*) OVER () = :limit THEN min(id) OVER () ELSE :oldestId END AS oldest_id FROM (
    SELECT * FROM (SELECT * FROM (${authors}) AS given, ${inRange(narrowing, { limit: '1' })} ${NEWEST_FIRST} OFFSET 0) AS post
    ${checks} ${NEWEST_FIRST} LIMIT :limit) AS latest`;

/** For `checks`. Leaving hidden authors out there saves the rules from passing over their posts, batch after batch. */
export const ONLY_SHOWN_AUTHORS = `WHERE (SELECT ${SHOWN_AUTHOR_SQL} FROM users WHERE id = post.author_id)`;

/** The column `versions`, for the newest posts of authors who may be shown. Each has the value of the SQL `beside` with it. */
export const newestVersionsSql = (
  narrowing: Narrowing,
  authors: string,
  { beside = 'NULL', isNarrowed = false }: { beside?: string; isNarrowed?: boolean },
): string =>
  `to_json(array(SELECT ARRAY[${versionSql('post', 'author')}, ${beside}] FROM (${authors}) AS given,
    LATERAL (SELECT id, xmin FROM users WHERE id = given.author_id AND ${SHOWN_AUTHOR_SQL} OFFSET 0) AS author,
    ${inRange(narrowing, { columns: `${KEY}, xmin`, oldestId: isNarrowed ? 'given.oldest_id' : undefined })}
    ${NEWEST_FIRST} LIMIT :limit)) AS versions`;

/** The keys of the newest posts that a whole feed takes, whoever may see them. */
export function newestKeysSql(authors: string): string {
  const narrowing = narrowingOf(WHOLE_FEED);
  return `SELECT post.* FROM (${narrowSql(narrowing, authors)}) AS given,
    ${inRange(narrowing, { oldestId: 'given.oldest_id' })} ${NEWEST_FIRST} LIMIT :limit`;
}

const GIVEN = 'SELECT unnest(:authorIds) AS author_id';

const defineNewest = (isNarrowed: boolean): ((filter: Wanted['filter']) => Read<Versions>) =>
  forEachFilter((narrowing) =>
    defineRead({
      name: `read-newest-of-${isNarrowed ? 'many' : 'few'}-${narrowing.name}`,
      types: { authorIds: 'bigint[]', keptId: 'bigint', ...WANTED_TYPES },
      text: `SELECT ${newestVersionsSql(narrowing, isNarrowed ? narrowSql(narrowing, GIVEN, ONLY_SHOWN_AUTHORS) : GIVEN, { isNarrowed })}`,
      mostCalls: isNarrowed ? 1 : undefined,
    }),
  );
const [readOfFew, readOfMany] = [defineNewest(false), defineNewest(true)];

/** Deleted authors are left out, and so are suspended ones but `keptId`. */
export async function newestOf(
  platform: Platform,
  authorIds: bigint[],
  wanted: Wanted,
  keptId: bigint,
): Promise<Candidate[]> {
  const { db } = platform;
  if (!db.isPlain) return newestOnShards(platform, authorIds, wanted, keptId);
  const read = authorIds.length > wanted.limit ? readOfMany : readOfFew;
  const [row] = await read(wanted.filter)(db, wantedValues(wanted, { authorIds, keptId }));
  return candidatesOfVersions(platform, row?.versions ?? []);
}

/** The rule of a source of authors. A page asks about few of them, which costs less than making a set of all. */
export const byOneOf = (authorIds: bigint[]): Rule => ({
  name: 'by one of the authors',
  allows: ({ authorId, repost }) => authorIds.includes(repost?.by.id ?? authorId),
});
