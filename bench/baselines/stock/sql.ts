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

export const pullKeys: Statement<Key> = {
  name: 'pull-keys',
  text: `SELECT post.id, post.author_id AS "authorId" FROM user_keys reader,
    LATERAL (SELECT other_id AS id FROM relationships WHERE user_id = reader.user_id AND state = 2
      AND (muted_at IS NULL OR muted_until <= now()) UNION ALL SELECT reader.user_id) author,
    LATERAL (SELECT id, author_id FROM posts WHERE author_id = author.id AND deleted_at IS NULL ORDER BY id DESC LIMIT $2) post
    WHERE reader.key = 's:' || $1 ORDER BY post.id DESC, post.author_id DESC LIMIT $2`,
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
