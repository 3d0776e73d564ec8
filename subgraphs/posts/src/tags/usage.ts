// How many accounts use each tag now, and how many did in the same hours of the days before. It reads the index of tags, which
// has only discoverable posts, so writing a post does nothing for it.
import {
  DAY_MS,
  defineRead,
  ID_TIME_SHIFT,
  slicesOf,
  type Platform,
  type Queries,
  type Statement,
} from '@fanline/platform';
import { FOR_EVERYONE_SQL } from '../policy/prefilters.ts';

/** "Now" is the last 24 hours, or in a busy app the shorter time that has this many uses of tags. */
export const MOST_USES = 20_000;
/** Only this many of one account's uses count towards those, so that a few accounts cannot shorten "now". */
const MOST_USES_OF_ACCOUNT = 100;
/** Where many uses do not count, the read is repeated with a larger limit. */
const USES_READ = { first: 25_000, growth: 5, most: 625_000 };
const MOST_TAGS = 1000;
const EARLIER_DAYS = 7;

const IDS_PER_DAY = BigInt(DAY_MS) << ID_TIME_SHIFT;

const LATEST = `(SELECT tag, post_id, author_id FROM tagged_posts WHERE num_nulls(post_id) = 0 AND post_id >= $1
  ORDER BY post_id DESC LIMIT $2)`;

// `fullAtId` is the post at which the uses that count reach MOST_USES, if they do.
const countLatest: Statement<{ uses: number; oldestId: bigint; fullAtId: bigint | null }> = {
  name: 'count-latest-uses-of-tags',
  text: `WITH latest AS ${LATEST}
    SELECT count(*)::int AS uses, min(post_id) AS "oldestId", (
      SELECT post_id FROM (SELECT post_id, row_number() OVER (PARTITION BY author_id ORDER BY post_id DESC) AS place FROM latest) AS placed
      WHERE place <= ${MOST_USES_OF_ACCOUNT} ORDER BY post_id DESC OFFSET ${MOST_USES - 1} LIMIT 1
    ) AS "fullAtId" FROM latest`,
};

/** Where "now" begins, and how many uses were read to find that. */
async function findNow(db: Queries, dayAgoId: bigint): Promise<{ fromId: bigint; uses: number }> {
  for (let limit = USES_READ.first; ; limit *= USES_READ.growth) {
    const [read] = await db.query(countLatest, dayAgoId, limit);
    const uses = read?.uses ?? 0;
    if (read?.fullAtId) return { fromId: read.fullAtId, uses };
    if (!read || uses < limit) return { fromId: dayAgoId, uses };
    if (limit >= USES_READ.most) return { fromId: read.oldestId, uses };
  }
}

const readBusiest: Statement<{ tag: string; uses: number }> = {
  name: 'read-busiest-tags',
  text: `SELECT tag, count(*)::int AS uses FROM ${LATEST} AS latest GROUP BY tag HAVING count(DISTINCT author_id) >= $3
    ORDER BY count(DISTINCT author_id) DESC, tag LIMIT ${MOST_TAGS}`,
};

const authorsSql = (daysAgo: number): string => `(SELECT string_agg(DISTINCT author_id::text, ',') FROM (
    SELECT author_id FROM tagged_posts WHERE tag = :tag AND post_id >= :fromId - ${BigInt(daysAgo) * IDS_PER_DAY}
      AND post_id < :toId - ${BigInt(daysAgo) * IDS_PER_DAY} ORDER BY post_id DESC LIMIT :limit) AS uses)`;

const readAuthors = defineRead<{ byDay: (string | null)[] }>({
  name: 'read-authors-of-tag',
  types: { tag: 'text', fromId: 'bigint', toId: 'bigint', limit: 'bigint' },
  text: `SELECT ARRAY[${Array.from({ length: EARLIER_DAYS + 1 }, (_day, daysAgo) => authorsSql(daysAgo)).join()}] AS "byDay"`,
});

// The index keeps the posts of a suspended account, and loses those of other hidden ones only after a sweep.
const readHidden: Statement<{ id: string }> = {
  name: 'read-hidden-authors',
  text: `SELECT id::text FROM users WHERE id = ANY($1::bigint[]) AND NOT (${FOR_EVERYONE_SQL.shownAuthor})`,
};

export interface Usage {
  /** How many uses of any tag "now" has, up to MOST_USES. */
  uses: number;
  /** For each tag, its number of accounts now, a day earlier, and so on. */
  tags: { name: string; accountsByDay: number[] }[];
}

/** It passes over the tags that fewer than `leastAccounts` use now. */
export async function readUsage({ db }: Platform, leastAccounts: number): Promise<Usage> {
  const toId = BigInt(Date.now() + 1) << ID_TIME_SHIFT;
  const { fromId, uses: usesRead } = await findNow(db, toId - IDS_PER_DAY);
  const busiest = await db.query(readBusiest, fromId, usesRead, leastAccounts);
  const withAuthors = async ({ tag, uses }: { tag: string; uses: number }) => {
    // A day with twice the uses of this one shows well enough that the tag is not rising.
    const [row] = await readAuthors(db, { tag, fromId, toId, limit: 2 * uses + 100 });
    return { name: tag, authorsByDay: row?.byDay.map((ids) => ids?.split(',') ?? []) ?? [] };
  };
  const tags = [];
  // A few at a time, so that the requests of the moment still get connections.
  for (const some of slicesOf(busiest, 8)) tags.push(...(await Promise.all(some.map(withAuthors))));
  const authors = new Set(tags.flatMap(({ authorsByDay }) => authorsByDay.flat()));
  const hidden = new Set((await db.query(readHidden, `{${[...authors].join()}}`)).map(({ id }) => id));
  return {
    uses: Math.min(usesRead, MOST_USES),
    tags: tags.map(({ name, authorsByDay }) => ({
      name,
      accountsByDay: authorsByDay.map((ids) => ids.filter((id) => !hidden.has(id)).length),
    })),
  };
}
