import { ID_TIME_SHIFT, isoTimeSql, type BulkLoad, type BulkSession } from '@fanline/platform';
import { resolveNames } from '@fanline/users';

const IDS_PER_MS = 1n << ID_TIME_SHIFT;

async function rejectClashes(session: BulkSession): Promise<void> {
  await session.reject(`SELECT line, 'line ' || first || ' has the same client_id and other content' FROM (
    SELECT line, text, media_ids, first_value(line) OVER same AS first, first_value(text) OVER same AS first_text,
      first_value(media_ids) OVER same AS first_media
    FROM staged WHERE client_id IS NOT NULL WINDOW same AS (PARTITION BY author, client_id ORDER BY line)
  ) AS rows WHERE (text, media_ids) <> (first_text, first_media)`);
  // A post that was edited or deleted since has other content for a good reason.
  await session.reject(`SELECT line, 'the author has a post with this client_id and other content'
    FROM (SELECT staged.*, names.id AS author_id FROM staged JOIN names ON name = author) AS given
      JOIN posts USING (author_id, client_id)
    WHERE posts.edited_at IS NULL AND posts.deleted_at IS NULL AND given.edited_at IS NULL AND given.deleted_at IS NULL
      AND (posts.text, posts.media_ids) <> (given.text, given.media_ids)`);
}

export const bulkPosts: BulkLoad = {
  columns: {
    author: 'text COLLATE "C"',
    id: 'bigint',
    micros: 'bigint',
    text: 'text',
    media_ids: 'text[]',
    client_id: 'text',
    first_digest: 'text',
    edited_at: 'timestamptz(3)',
    deleted_at: 'timestamptz(3)',
  },
  async load(session) {
    const created = await resolveNames(session, 'author');
    await session.run(`INSERT INTO post_counts (user_id) SELECT id FROM names ORDER BY 1
      ON CONFLICT (user_id) DO UPDATE SET count = post_counts.count`);
    await rejectClashes(session);
    const rows = await session.count('staged');
    await session.derive(
      'distinct_posts',
      `SELECT DISTINCT ON (names.id, coalesce(staged.id::text, 'c' || client_id))
        staged.*, names.id AS author_id, (micros / 1000) << ${ID_TIME_SHIFT} AS first_id
      FROM staged JOIN names ON name = author ORDER BY names.id, coalesce(staged.id::text, 'c' || client_id), line`,
    );
    const imported = await session.derive(
      'fresh',
      `SELECT given.* FROM distinct_posts given
        LEFT JOIN posts same_key ON (same_key.author_id, same_key.client_id) = (given.author_id, given.client_id)
        LEFT JOIN posts same_id ON (same_id.author_id, same_id.id) = (given.author_id, given.id)
      WHERE same_key.id IS NULL AND same_id.id IS NULL`,
    );
    // An id holds the post's time. Posts of one author in one millisecond follow those already there, in file order.
    await session.derive(
      'last_ids',
      `SELECT author_id, first_id, max(posts.id) AS last_id FROM (SELECT DISTINCT author_id, first_id FROM fresh WHERE id IS NULL) AS times
        JOIN posts USING (author_id) WHERE posts.id / ${IDS_PER_MS} = first_id / ${IDS_PER_MS} GROUP BY 1, 2`,
    );
    await session.run(`INSERT INTO posts (author_id, id, text, media_ids, client_id, first_digest, edited_at, deleted_at)
      SELECT author_id, coalesce(id, coalesce(last_id, first_id) + row_number() OVER (PARTITION BY author_id, first_id ORDER BY micros, line)),
        text, media_ids, client_id, first_digest, edited_at, deleted_at
      FROM fresh LEFT JOIN last_ids USING (author_id, first_id) ORDER BY 1, 2`);
    await session.run(`INSERT INTO post_counts (user_id, count) SELECT author_id, count(*) FROM fresh WHERE deleted_at IS NULL GROUP BY 1
      ON CONFLICT (user_id) DO UPDATE SET count = post_counts.count + excluded.count`);
    return { imported, 'accounts created': created, 'repeats skipped': rows - imported };
  },
};

/** Deleted posts are there with no content, so that a retry of their createPost still cannot revive them. */
export const POSTS_EXPORT = `SELECT subject AS author, 'p' || posts.id || '_' || author_id AS fanline_id,
    ${isoTimeSql(`(timestamptz 'epoch' + (posts.id >> ${ID_TIME_SHIFT}) * interval '1 ms')`)} AS created_at,
    text, media_ids, client_id, first_digest, ${isoTimeSql('edited_at')} AS edited_at, ${isoTimeSql('deleted_at')} AS deleted_at
  FROM posts JOIN users ON users.id = author_id WHERE NOT deleted ORDER BY author_id, posts.id`;
