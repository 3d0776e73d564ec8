// What the imports of posts, reposts and reactions share.
import { ID_TIME_SHIFT, isoTimeSql, type BulkSession } from '@fanline/platform';

const IDS_PER_MS = 1n << ID_TIME_SHIFT;

/**
 * The table of the newest entry in feeds that an import adds for each author, with a row for each file. It lasts for all of
 * the import's files.
 */
export const CREATE_IMPORTED_ENTRIES =
  'CREATE TEMPORARY TABLE imported_entries (author_id bigint, id bigint)';

/** The FROM clause has the `author_id` and `id` of new posts and reposts that belong in feeds. */
export const noteEntries = (session: BulkSession, from: string): Promise<number> =>
  session.run(`INSERT INTO imported_entries SELECT author_id, max(id) FROM ${from} GROUP BY 1`);

/** SQL for `publicPostId`; null if the columns are. */
export const publicIdSql = (authorId: string, id: string): string => `'p' || ${id} || '_' || ${authorId}`;

/** SQL for the time of Unix milliseconds. */
export const timeOfMsSql = (ms: string): string =>
  `(timestamptz 'epoch' + (${ms}) / 1000 * interval '1 s' + (${ms}) % 1000 * interval '1 ms')`;

/** SQL for `timeOfId`. */
export const timeOfIdSql = (id: string): string => timeOfMsSql(`${id} >> ${ID_TIME_SHIFT}`);

export const createdAtSql = (id: string): string => isoTimeSql(timeOfIdSql(id));

/** `lockAccount` for each `id` of a FROM clause. */
export const lockAccounts = (session: BulkSession, from: string): Promise<number> =>
  session.run(`INSERT INTO post_counts (user_id) SELECT DISTINCT id FROM ${from} ORDER BY 1
    ON CONFLICT (user_id) DO UPDATE SET count = post_counts.count`);

/**
 * Fills the table `numbered` with the rows of a table that has `author_id`, `id`, `micros` and `line`, and a `new_id` for
 * each. An id holds its time. Rows of one author in one millisecond follow the posts that are already there, in file order.
 */
export async function numberPosts(session: BulkSession, table: string): Promise<void> {
  const timed = `(SELECT *, (micros / 1000) << ${ID_TIME_SHIFT} AS first_id FROM ${table}) AS timed`;
  await session.derive('times', `SELECT DISTINCT author_id, first_id FROM ${timed} WHERE id IS NULL`);
  await session.derive(
    'last_ids',
    `SELECT author_id, first_id, max(posts.id) AS last_id FROM times
      JOIN posts USING (author_id) WHERE posts.id / ${IDS_PER_MS} = first_id / ${IDS_PER_MS} GROUP BY 1, 2`,
  );
  await session.derive(
    'numbered',
    `SELECT timed.*, coalesce(id, coalesce(last_id, first_id) + row_number() OVER (PARTITION BY author_id, first_id ORDER BY micros, line)) AS new_id
    FROM ${timed} LEFT JOIN last_ids USING (author_id, first_id)`,
  );
}
