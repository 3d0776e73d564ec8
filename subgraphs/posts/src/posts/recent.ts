import {
  batchOf,
  type Connection,
  type Context,
  type PageArgs,
  type Platform,
  type Source,
  type Statement,
} from '@fanline/platform';
import { requireStaff } from '@fanline/users';
import { parsePostCursor, postCursor, type PostKey } from '../pipeline/key.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';

const readRecent: Statement<PostKey> = {
  name: 'list-recent-posts',
  text: `SELECT id, author_id AS "authorId" FROM posts
    WHERE num_nulls(deleted_at, repost_id) = 2 AND (id, author_id) < ($1, $2) ORDER BY id DESC, author_id DESC LIMIT $3`,
};

/** Everyone's posts and replies, newest first. */
export const recentPosts =
  ({ db }: Platform): Source<PostKey> =>
  async ({ id, authorId }, limit) =>
    batchOf(await db.query(readRecent, id, authorId, limit), limit);

export function listRecent(context: Context, args: PageArgs): Promise<Connection<PostEdge>> {
  requireStaff(context);
  return pageOfPosts(context, args, {
    start: parsePostCursor(args.after),
    source: recentPosts(context.platform),
    cursorOf: postCursor,
  });
}
