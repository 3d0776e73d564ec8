import type { Connection, Context, PageArgs, Statement } from '@fanline/platform';
import { defineOwnRows } from '../hydration/own-rows.ts';
import { pageOfDatedPosts, type DatedPost } from '../pipeline/dated.ts';
import type { PostEdge } from '../pipeline/read.ts';

export const BOOKMARK = defineOwnRows('bookmarks', 'num_nulls(created_at) = 0', [], () => ({})).fact;

const readLatest: Statement<DatedPost> = {
  name: 'list-bookmarked-posts',
  text: `SELECT post_id AS id, author_id AS "authorId", created_at AS since FROM bookmarks
    WHERE user_id = $1 AND (created_at, post_id, author_id) < ($2, $3, $4)
    ORDER BY created_at DESC, post_id DESC, author_id DESC LIMIT $5`,
};

export const listBookmarked = (
  context: Context,
  userId: bigint,
  args: PageArgs,
): Promise<Connection<PostEdge>> =>
  pageOfDatedPosts(context, args, 'bookmarked', ({ since, id, authorId }, limit) =>
    context.platform.db.query(readLatest, userId, since, id, authorId, limit),
  );
