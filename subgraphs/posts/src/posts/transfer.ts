import { hash } from 'node:crypto';
import { CREATED_AT_HEADERS, headers, ID_TIME_SHIFT, isoTimeSql, RowFault } from '@fanline/platform';
import type { BulkSession, ImportRow, StagedValue, StageOptions, Transfer } from '@fanline/platform';
import { NAME_TYPE, resolveNames, TIME_TYPE } from '@fanline/users';
import { parsePostId } from '../pipeline/key.ts';
import { checkClientId, checkContent, type Content } from './content.ts';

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

/** The client id of a row that has none. It is why a second import changes nothing, so its recipe is a data format. */
const deriveClientId = (author: string, micros: number, { text, mediaIds }: Content): string =>
  `import-${hash('sha256', JSON.stringify([author, Math.floor(micros / 1000), text, mediaIds]), 'base64url').slice(0, 22)}`;

function stage(row: ImportRow, options: StageOptions): StagedValue[] {
  const author = row.name('author');
  const id = row.id((text) => parsePostId(text)?.id ?? null);
  const deletedAt = row.time('deleted_at');
  const ms = row.pastMs('created_at');
  if (ms === null) throw new RowFault('created_at is empty');
  const content = deletedAt
    ? { text: '', mediaIds: [] }
    : checkContent({ text: row.text('text') ?? '', mediaIds: row.list('media_ids') }, options);
  const micros = Math.round(ms * 1000);
  const given = row.text('client_id');
  const derived = id === null ? deriveClientId(author, micros, content) : null;
  const clientId = given === undefined ? derived : checkClientId(given);
  const history = [row.text('first_digest') ?? null, row.time('edited_at'), deletedAt];
  return [author, id, micros, content.text, content.mediaIds, clientId, ...history];
}

export const postsTransfer: Transfer = {
  name: 'posts',
  columns: {
    author: headers('authorid user userid accountid subject'),
    created_at: [...CREATED_AT_HEADERS, 'postedat', 'publishedat'],
    text: headers('body content message'),
    media_ids: ['media'],
    client_id: [],
    edited_at: [],
    deleted_at: [],
    first_digest: [],
    fanline_id: [],
  },
  required: 3,
  isPair: false,
  staged: {
    author: NAME_TYPE,
    id: 'bigint',
    micros: 'bigint',
    text: 'text',
    media_ids: 'text[]',
    client_id: 'text',
    first_digest: 'text',
    edited_at: TIME_TYPE,
    deleted_at: TIME_TYPE,
  },
  stage,
  async load(session) {
    const created = await resolveNames(session, ['author']);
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
  // Deleted posts are exported with no content, so that a retry of their createPost still cannot revive them.
  exportSql: `SELECT subject AS author, 'p' || posts.id || '_' || author_id AS fanline_id,
    ${isoTimeSql(`(timestamptz 'epoch' + (posts.id >> ${ID_TIME_SHIFT}) * interval '1 ms')`)} AS created_at,
    text, media_ids, client_id, first_digest, ${isoTimeSql('edited_at')} AS edited_at, ${isoTimeSql('deleted_at')} AS deleted_at
  FROM posts JOIN users ON users.id = author_id WHERE NOT deleted ORDER BY author_id, posts.id`,
};
