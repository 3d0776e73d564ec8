import type { Connection, Context, PageArgs } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import { parsePostCursor } from '../hydration/key.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';
import { byOneOf, newestKeys } from '../sources/authors.ts';
import { feedOf, listOfFeed, type FeedSource } from '../sources/feed.ts';
import { checkFilter, type FilterArgs } from '../sources/filter.ts';

/** One account's posts, for a caller who may see its content. */
export const postsOf = (authorId: bigint): FeedSource => ({
  rule: byOneOf([authorId]),
  newest: (context, wanted) => newestKeys(context, [authorId], wanted),
});

/** The same with its SPACE posts, which only the index that has the replies too can find. */
const withSpacePostsOf = (authorId: bigint): FeedSource => ({
  rule: { name: 'by the author', allows: (post) => (post.repost?.by.id ?? post.authorId) === authorId },
  newest: (context, wanted) =>
    newestKeys(context, [authorId], { ...wanted, filter: { kinds: null, reposts: true, replies: true } }),
});

export async function listPosts(
  context: Context,
  authorId: bigint,
  args: PageArgs & FilterArgs & { spaces?: boolean | null },
): Promise<Connection<PostEdge>> {
  const filter = checkFilter(args, { kinds: null, reposts: false, replies: false });
  const feed = feedOf(
    await viewerOf(context),
    [(args.spaces ? withSpacePostsOf : postsOf)(authorId)],
    filter,
  );
  return pageOfPosts(context, args, listOfFeed(context, feed, parsePostCursor(args.after)));
}
