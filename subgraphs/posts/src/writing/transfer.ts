import {
  CREATED_AT_HEADERS,
  headers,
  indexInBulk,
  isoTimeSql,
  ofOwnerSql,
  rejectUntilFinished,
} from '@fanline/platform';
import type { BulkSession, Transfer } from '@fanline/platform';
import { resolveNames } from '@fanline/users';
import { bindInBulk } from '../mentions/bind.ts';
import { createdAtSql, lockAuthors, numberPosts, publicIdSql } from '../posts/bulk.ts';
import { linksSql, REPLIES, THREADS } from '../replies/associations.ts';
import { indexTagsInBulk } from '../tags/indexing.ts';
import { AUDIENCES } from '../visibility/audience.ts';
import { BEYOND_RELEASE_1 } from './content.ts';
import { CONTENT_COLUMNS, OTHER_COLUMNS, STAGED_POST, stagePost } from './stage.ts';

const contentOf = (table: string): string =>
  `ROW(${Object.keys(CONTENT_COLUMNS)
    .map((column) => `${table}.${column}`)
    .join()})`;

async function rejectClashes(session: BulkSession): Promise<void> {
  await session.derive(
    'first_lines',
    'SELECT author, client_id, min(line) AS first FROM staged GROUP BY 1, 2 HAVING count(*) > 1',
  );
  await session.reject(`SELECT later.line, 'line ' || first || ' has the same client_id and other content'
    FROM staged later JOIN first_lines USING (author, client_id) JOIN staged earlier ON earlier.line = first
    WHERE ${contentOf('later')} IS DISTINCT FROM ${contentOf('earlier')}`);
  // A post that was changed or deleted since has other content for a good reason.
  await session.reject(`SELECT line, 'the author has a post with this client_id and other content'
    FROM (SELECT staged.*, names.id AS author_id FROM staged JOIN names ON name = author) AS given
      JOIN posts USING (author_id, client_id)
    WHERE num_nonnulls(posts.edited_at, posts.deleted_at, posts.first_digest, given.edited_at, given.deleted_at, given.first_digest) = 0
      AND ${contentOf('posts')} IS DISTINCT FROM ${contentOf('given')}`);
}

/**
 * A reply is shown to those who see its root, so the root must be that of its parent. In an export the parent may have been
 * erased with its account. A rejected reply is missing for those below it, so this looks again after each one.
 */
async function rejectWrongThreads(session: BulkSession): Promise<void> {
  const replies = 'staged WHERE reply_to_id IS NOT NULL';
  const rootOf = (table: string, author: string): string =>
    `coalesce(${table}.root_author_id, ${author}) AS root_author_id, coalesce(${table}.root_id, ${table}.id) AS root_id`;
  for (let before = Infinity, left = await session.count(replies); left > 0 && left < before;) {
    await session.derive(
      'stored_parents',
      `SELECT line, ${rootOf('posts', 'posts.author_id')} FROM staged reply
        JOIN posts ON posts.author_id = reply.reply_to_author_id AND posts.id = reply.reply_to_id WHERE repost_id IS NULL`,
    );
    await session.reject(`SELECT DISTINCT line, CASE WHEN parent.root_id IS NULL THEN 'reply_to names no post'
        ELSE 'thread_root must be ' || ${publicIdSql('parent.root_author_id', 'parent.root_id')} || ', which began the thread of reply_to' END
      FROM staged reply LEFT JOIN (SELECT * FROM stored_parents UNION ALL
        SELECT reply.line, ${rootOf('given', 'names.id')} FROM staged given JOIN names ON name = given.author
          JOIN staged reply ON reply.reply_to_author_id = names.id AND reply.reply_to_id = given.id) AS parent USING (line)
      WHERE reply.reply_to_id IS NOT NULL AND coalesce(
        (parent.root_author_id, parent.root_id) <> (reply.root_author_id, reply.root_id), NOT is_export)`);
    [before, left] = [left, await session.count(replies)];
  }
}

/** Fills the table `fresh` with the staged posts that are not stored yet, and returns how many those are. */
async function findFresh(session: BulkSession): Promise<number> {
  await session.derive(
    'distinct_posts',
    `SELECT DISTINCT ON (names.id, coalesce(staged.id::text, 'c' || client_id)) staged.*, names.id AS author_id
    FROM staged JOIN names ON name = author ORDER BY names.id, coalesce(staged.id::text, 'c' || client_id), line`,
  );
  return session.derive(
    'fresh',
    `SELECT given.* FROM distinct_posts given
      LEFT JOIN posts same_key ON (same_key.author_id, same_key.client_id) = (given.author_id, given.client_id)
      LEFT JOIN posts same_id ON (same_id.author_id, same_id.id) = (given.author_id, given.id)
    WHERE same_key.id IS NULL AND same_id.id IS NULL`,
  );
}

async function storeFresh(session: BulkSession): Promise<void> {
  const columns = Object.keys({ ...CONTENT_COLUMNS, ...OTHER_COLUMNS }).join();
  await numberPosts(session, 'fresh');
  await bindInBulk(session, 'fresh');
  const newPosts = `(SELECT author_id, new_id AS id, ${columns} FROM numbered) AS new_posts`;
  await session.run(`INSERT INTO posts (author_id, id, ${columns}, mentions)
    SELECT author_id, new_id, ${columns}, bound.mentions || numbered.mentions FROM numbered LEFT JOIN bound USING (line) ORDER BY 1, 2`);
  await session.run(`INSERT INTO post_counts (user_id, count)
    SELECT author_id, count(*) FROM fresh WHERE deleted_at IS NULL AND reply_to_id IS NULL GROUP BY 1
    ON CONFLICT (user_id) DO UPDATE SET count = post_counts.count + excluded.count`);
  await indexTagsInBulk(session, newPosts);
  for (const association of [REPLIES, THREADS]) await indexInBulk(association, session, linksSql(newPosts));
}

const OWN_IDS = "it must hold Fanline's own ids";

export const postsTransfer: Transfer = {
  name: 'posts',
  columns: {
    author: headers('authorid user userid accountid subject'),
    created_at: [...CREATED_AT_HEADERS, 'postedat', 'publishedat'],
    text: headers('body content message'),
    media_ids: ['media'],
    ...Object.fromEntries(
      headers(
        'client_id audience kind data reply_to thread_root quote mentions edited_at deleted_at first_digest fanline_id',
      ).map((column) => [column, []]),
    ),
  },
  required: 3,
  // An app's table may well have columns of these names that mean something else.
  onlyIfAsked: {
    kind: 'feeds are filtered by it',
    data: 'everyone who sees the post could read it',
    reply_to: OWN_IDS,
    thread_root: OWN_IDS,
    quote: OWN_IDS,
    mentions: OWN_IDS,
  },
  isPair: false,
  staged: STAGED_POST,
  stage: stagePost,
  async load(session) {
    await rejectUntilFinished(session, BEYOND_RELEASE_1.name, BEYOND_RELEASE_1.sql);
    const created = await resolveNames(session, ['author']);
    await lockAuthors(session, 'names');
    await rejectClashes(session);
    await rejectWrongThreads(session);
    const rows = await session.count('staged');
    const imported = await findFresh(session);
    await storeFresh(session);
    return { imported, 'accounts created': created, 'repeats skipped': rows - imported };
  },
  // Deleted posts are exported with no content, so that a retry of their createPost still cannot revive them.
  exportSql: (
    ownerId,
  ) => `SELECT subject AS author, ${publicIdSql('author_id', 'posts.id')} AS fanline_id, ${createdAtSql('posts.id')} AS created_at,
    text, media_ids, kind, posts.data::json, ('{${AUDIENCES.join()}}'::text[])[audience + 1] AS audience,
    ${publicIdSql('reply_to_author_id', 'reply_to_id')} AS reply_to, ${publicIdSql('root_author_id', 'root_id')} AS thread_root,
    ${publicIdSql('quote_author_id', 'quote_id')} AS quote, CASE WHEN deleted_at IS NULL THEN mentions END AS mentions, client_id, first_digest,
    ${isoTimeSql('edited_at')} AS edited_at, ${isoTimeSql('deleted_at')} AS deleted_at
  FROM posts JOIN users ON users.id = author_id WHERE NOT deleted AND repost_id IS NULL ${ofOwnerSql('author_id', ownerId)}
    ORDER BY author_id, posts.id`,
};
