import type { Connection, Context, PageArgs } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import { parsePostCursor } from '../hydration/key.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';
import { isForSpace } from '../policy/audience.ts';
import { newestKeys } from '../sources/authors.ts';
import { feedOf, listOfFeed, type FeedSource } from '../sources/feed.ts';
import { checkFilter, WHOLE_FEED, type FilterArgs, type Narrowing } from '../sources/filter.ts';

/** One account's posts, for a caller who may see its content. */
export async function listPosts(
  context: Context,
  authorId: bigint,
  { spaces, ...args }: PageArgs & FilterArgs & { spaces?: boolean | null },
): Promise<Connection<PostEdge>> {
  const filter = checkFilter(args, { kinds: null, reposts: false, replies: false });
  const viewer = await viewerOf(context);
  const sourceOf = (narrowing?: Narrowing): FeedSource => ({
    rule: {
      name: 'by the author',
      allows: (post) => (post.repost?.by.id ?? post.authorId) === authorId && (spaces || !isForSpace(post)),
    },
    newest: (_context, wanted) =>
      newestKeys(
        context,
        [authorId],
        narrowing ? { ...wanted, filter: { narrowing, ...WHOLE_FEED } } : wanted,
      ),
  });
  // Only the index that has the replies has the SPACE posts. The others also lack what has expired.
  const hasExpiredApart = !spaces && !filter.replies && (viewer.isStaff || viewer.id === authorId);
  const feed = feedOf(
    viewer,
    [sourceOf(spaces ? 'with-replies' : undefined), ...(hasExpiredApart ? [sourceOf('expiring')] : [])],
    { expired: true, ...filter },
  );
  return pageOfPosts(context, args, listOfFeed(context, feed, parsePostCursor(args.after)));
}
