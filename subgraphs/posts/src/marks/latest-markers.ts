// The accounts that have marked a post last. Quiet reactions and votes do not count.
import { byKeys, defineLoader, keptInMemory, oncePer, partsOf, toColumns } from '@fanline/platform';
import type { Config, Context, Platform, Statement } from '@fanline/platform';
import { CLEAR } from '../policy/moderation.ts';
import { FOR_EVERYONE_SQL } from '../policy/prefilters.ts';
import { MARKED, MARKS, signalsOf } from './association.ts';

export const MOST_MARKERS = 50;

/** `select` gets a row for each post and account, from the latest markers of each kind in $3. The posts are those in $1 and $2 that meet the condition. */
function overLatest<Row>(name: string, select: (markers: string) => string, condition = ''): Statement<Row> {
  const key = { author_id: 'bigint', post_id: 'bigint' };
  const used = byKeys(
    name,
    'DISTINCT author_id, post_id, kind',
    'marker_counts',
    key,
    `AND kind = ANY($3::text[]) ${condition}`,
  );
  const from = (usedSql = ''): string =>
    select(`(SELECT author_id, post_id, user_id, max(since) AS since FROM (${usedSql}) AS used, LATERAL (SELECT since, user_id FROM markers
      WHERE author_id = used.author_id AND post_id = used.post_id AND kind = used.kind AND state = ${MARKED}
      ORDER BY since DESC LIMIT ${MOST_MARKERS}) AS latest GROUP BY author_id, post_id, user_id) AS accounts`);
  return { name, text: from(used.text), sharded: from(used.sharded) };
}

const valuesFor = (config: Config, names: readonly string[]): unknown[] => [
  ...toColumns(names.map(partsOf)),
  signalsOf(config),
];

type Times = { name: string; timesMs: number[] };

const readTimes = overLatest<Times>(
  'read-times-of-latest-markers',
  (markers) => `SELECT name, (array_agg(ms ORDER BY ms DESC))[1:${MOST_MARKERS}] AS "timesMs" FROM (
      SELECT author_id::text || ':' || post_id::text AS name, date_part('epoch', since) * 1000 AS ms FROM ${markers}) AS times GROUP BY name`,
);

/** These change whenever a post's counts do, so they share the counts' name in the journal. */
const loaderOf = oncePer((config: Config) =>
  keptInMemory(
    String(MARKS.tables.counts),
    defineLoader<string, Times>({
      fetch: (db, names) => db.query(readTimes, ...valuesFor(config, names)),
      keyOf: ({ name }) => name,
    }),
  ),
);

/** For each post's `keyText`, when its last different accounts marked it, latest first. */
export const timesOfLatestMarkers = async (context: Context, names: string[]): Promise<number[][]> =>
  (await loaderOf(context.platform.config).many(context, names)).map((row) => row?.timesMs ?? []);

export interface Overlap {
  userId: bigint;
  posts: number;
}

const readOverlaps = overLatest<Overlap>(
  'read-commonest-markers',
  (markers) => `SELECT user_id AS "userId", count(*)::int AS posts FROM ${markers}
    WHERE user_id <> $4 GROUP BY user_id ORDER BY 2 DESC, max(since) DESC LIMIT $5`,
  `AND EXISTS (SELECT FROM posts WHERE posts.author_id = marker_counts.author_id AND id = post_id
      AND ${FOR_EVERYONE_SQL.post} AND moderation = ${CLEAR} AND NOT is_expired OFFSET 0)
    AND EXISTS (SELECT FROM users WHERE id = author_id AND ${FOR_EVERYONE_SQL.shownAuthor} OFFSET 0)`,
);

/**
 * The other accounts that are most often among the latest markers of these posts, private and hidden ones too. Only discoverable
 * posts count. Each reader has other posts, which would push shared rows out of the memory, so this is one statement.
 */
export const commonestMarkers = (
  { db, config }: Platform,
  readerId: bigint,
  names: string[],
  limit: number,
): Promise<Overlap[]> => db.query(readOverlaps, ...valuesFor(config, names), readerId, limit);
