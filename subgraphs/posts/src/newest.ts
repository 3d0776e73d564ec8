// The newest posts of a set of authors. Each statement walks one short index range for each author; a plain join
// would read all of their posts. Citus can route that only when the authors come from `users`.
import { together, type Platform, type Statement } from '@fanline/platform';
import type { Profile } from '@fanline/users';
import type { PostKey } from './key.ts';
import { POST_COLUMNS, type Post, type PostRow } from './post.ts';

/** From `oldest`, included, up to `before`, left out. */
export interface Range {
  before: PostKey;
  oldest: PostKey;
}

const inRange = (columns: string, limit: string): string => `SELECT ${columns} FROM posts
  WHERE author_id = author.id AND deleted_at IS NULL AND id BETWEEN $4 AND $2
    AND (id < $2 OR author_id < $3) AND (id > $4 OR author_id >= $5) ORDER BY id DESC LIMIT ${limit}`;

const NEWEST_FIRST = 'ORDER BY post.id DESC, post."authorId" DESC LIMIT $6';

function keysOf(name: string, ofEach: string): Statement<PostKey> {
  const posts = `LATERAL (${inRange('id, author_id AS "authorId"', ofEach)}) AS post`;
  return {
    name,
    text: `SELECT post.* FROM unnest($1::bigint[]) AS author (id), ${posts} ${NEWEST_FIRST}`,
    sharded: `SELECT post.* FROM users AS author, ${posts} WHERE author.id = ANY($1::bigint[]) ${NEWEST_FIRST}`,
  };
}
const readHeads = keysOf('read-newest-of-each', '1');
const readKeys = keysOf('read-newest-keys', '$6');

// A number costs less than a time to print and to parse.
const readPosts = together<PostRow & Omit<Profile, 'id' | 'createdAt'> & { createdSeconds: number }>(
  {
    name: 'read-newest-posts',
    text: `SELECT post.*, handle, display_name AS "displayName", bio, avatar_id AS "avatarId", is_private AS "isPrivate",
      date_part('epoch', created_at) AS "createdSeconds", suspended, deleted
    FROM users AS author, LATERAL (${inRange(POST_COLUMNS, '$6')}) AS post
    WHERE author.id = ANY($1::bigint[]) ${NEWEST_FIRST}`,
  },
  ['bigint[]', 'bigint', 'bigint', 'bigint', 'bigint', 'bigint'],
);

type Newest<Result> = (
  platform: Platform,
  authorIds: bigint[],
  range: Range,
  limit: number,
) => Promise<Result>;

const bounds = ({ before, oldest }: Range): bigint[] => [
  before.id,
  before.authorId,
  oldest.id,
  oldest.authorId,
];

export const newestKeys: Newest<PostKey[]> = ({ db }, authorIds, range, limit) =>
  db.query(readKeys, authorIds, ...bounds(range), limit);

/** With their authors, and with no check of who is asking. */
export const newestPosts: Newest<Post[]> = async (platform, authorIds, range, limit) =>
  (await readPosts(platform.db, authorIds, ...bounds(range), limit)).map((row) => ({
    id: row.id,
    authorId: row.authorId,
    text: row.text,
    mediaIds: row.mediaIds,
    editedAt: row.editedAt,
    author: {
      id: row.authorId,
      handle: row.handle,
      displayName: row.displayName,
      bio: row.bio,
      avatarId: row.avatarId,
      isPrivate: row.isPrivate,
      createdAt: new Date(Math.round(row.createdSeconds * 1000)),
      suspended: row.suspended,
      deleted: row.deleted,
    },
  }));

/**
 * Narrows many authors to those who can have one of the `limit` newest posts, at one index probe each: only the
 * `limit` authors with the newest last posts can, and none of those posts is older than the last of them.
 */
export const narrow: Newest<{ authorIds: bigint[]; range: Range }> = async (
  platform,
  authorIds,
  range,
  limit,
) => {
  const heads = await platform.db.query(readHeads, authorIds, ...bounds(range), limit);
  return {
    authorIds: heads.map((head) => head.authorId),
    range: { before: range.before, oldest: heads[limit - 1] ?? range.oldest },
  };
};
