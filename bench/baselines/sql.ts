// The statements that a team would write for itself, on the same tables and indexes, with the same rules.
import type { Statement } from '@fanline/platform';

export interface Key {
  id: bigint;
  authorId: bigint;
}
export interface PostRow extends Key {
  text: string;
}
export interface UserRow {
  id: bigint;
  handle: string;
  displayName: string;
}

const AUTHORS = `(SELECT other_id AS id FROM relationships WHERE user_id = reader.user_id AND state = 2
  AND (muted_at IS NULL OR muted_until <= now()) UNION ALL SELECT reader.user_id)`;
const newestOf = (author: string, where: string, limit: string): string =>
  `LATERAL (SELECT id, author_id FROM posts WHERE author_id = ${author} AND deleted_at IS NULL ${where} ORDER BY id DESC LIMIT ${limit})`;
const NEWEST_FIRST = 'ORDER BY post.id DESC, post.author_id DESC LIMIT $2';

const PULL = `SELECT post.* FROM user_keys reader, LATERAL ${AUTHORS} author, ${newestOf('author.id', '', '$2')} post
  WHERE reader.key = 's:' || $1 ${NEWEST_FIRST}`;

// Fanline's own trick for its fallback, given to the baseline too: only the authors with the newest last posts count.
const NARROWED_PULL = `WITH heads AS (SELECT post.* FROM user_keys reader, LATERAL ${AUTHORS} author, ${newestOf('author.id', '', '1')} post
    WHERE reader.key = 's:' || $1 ${NEWEST_FIRST})
  SELECT post.* FROM heads, ${newestOf('heads.author_id', 'AND id >= (SELECT CASE WHEN count(*) = $2 THEN min(id) ELSE 0 END FROM heads)', '$2')} post ${NEWEST_FIRST}`;

const hydrated = (name: string, keys: string): Statement<PostRow & Omit<UserRow, 'id'>> => ({
  name,
  text: `SELECT posts.id, posts.author_id AS "authorId", text, handle, display_name AS "displayName"
    FROM (${keys}) page JOIN posts USING (author_id, id) JOIN users ON users.id = posts.author_id
    WHERE NOT suspended AND NOT deleted ORDER BY 1 DESC, 2 DESC`,
});

export const pullPage = hydrated('pull-page', PULL);
export const narrowedPullPage = hydrated('narrowed-pull-page', NARROWED_PULL);
export const pullKeys: Statement<Key> = {
  name: 'pull-keys',
  text: `SELECT id, author_id AS "authorId" FROM (${PULL}) page`,
};

export const postsByKey: Statement<PostRow> = {
  name: 'posts-by-key',
  text: `SELECT id, author_id AS "authorId", text FROM unnest($1::bigint[], $2::bigint[]) AS wanted (author_id, id)
    JOIN posts USING (author_id, id) WHERE deleted_at IS NULL`,
};

export const usersById: Statement<UserRow> = {
  name: 'users-by-id',
  text: 'SELECT id, handle, display_name AS "displayName" FROM users WHERE id = ANY($1::bigint[]) AND NOT suspended AND NOT deleted',
};
