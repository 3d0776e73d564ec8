import type { Connection, Context, PageArgs } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import { parsePostCursor } from '../hydration/key.ts';
import { NO_MUTED_WORD } from '../muted-words/rule.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';
import { isDiscoverable } from '../policy/audience.ts';
import { feedOf, listOfFeed, type FeedSource } from '../sources/feed.ts';
import { WHOLE_FEED } from '../sources/filter.ts';
import { tagName, tagNamesOf, withoutHash } from './find.ts';
import { TAGGED } from './indexing.ts';

/** The discoverable posts that have the tag; none if it is null. The index may lag, so each is checked against its text. */
export const postsTagged = (tag: string | null): FeedSource => ({
  rule: {
    name: 'has the tag',
    allows: (post) =>
      !post.repost && isDiscoverable(post) && tagNamesOf(post.row).some((name) => name === tag),
  },
  newest: (context, wanted) => TAGGED.newest(context, tag === null ? [] : [tag], wanted),
});

export async function listTagged(
  context: Context,
  args: PageArgs & { tag: string },
): Promise<Connection<PostEdge>> {
  const source = postsTagged(tagName(withoutHash(args.tag)));
  const feed = feedOf(await viewerOf(context), [source], WHOLE_FEED, [NO_MUTED_WORD]);
  return pageOfPosts(context, args, {
    isSearch: true,
    ...listOfFeed(context, feed, parsePostCursor(args.after)),
  });
}
