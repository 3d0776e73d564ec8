import { batchOf, pageSize, type Connection, type Context, type PageArgs } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import type { GraphQLResolveInfo } from 'graphql';
import {
  BOTTOM,
  isNewer,
  keyText,
  newestFirst,
  parsePostCursor,
  TOP,
  type PostKey,
} from '../hydration/key.ts';
import { FEED_MUTE_RULES } from '../muted-words/rule.ts';
import { pageOfPosts, type PostEdge, type PostList } from '../pipeline/read.ts';
import { SPACE_INDEX } from '../placements/association.ts';
import { newestInSpaces, ownPostsIn } from '../placements/read.ts';
import { isListedIn } from '../policy/placement.ts';
import { feedOf, listOfFeed, type FeedSource } from '../sources/feed.ts';
import { checkFilter, type Filter, type FilterArgs } from '../sources/filter.ts';
import { HiddenGroups } from '../sources/hidden-groups.ts';
import { defineRunReads } from '../sources/listing-runs.ts';
import type { Entries } from '../sources/range.ts';
import { topFirst } from '../top/list.ts';
import { TOP_IN_SPACES } from '../top/rankings.ts';

const postsIn = (spaceId: bigint, readerId: bigint | null): FeedSource => ({
  rule: { name: 'in the space', allows: (post) => !post.repost && isListedIn(post, spaceId) },
  newest: (context, wanted) => newestInSpaces(context, readerId, [spaceId], wanted),
});

const readOldest = defineRunReads<bigint>(SPACE_INDEX, 'ASC');

/** The same list as `newest`, the other way round. */
function oldestFirst(
  context: Context,
  spaceId: bigint,
  newest: PostList,
  filter: Filter,
  cursor?: string | null,
): PostList {
  const hiddenGroups = new HiddenGroups(context, newest);
  async function source(after: PostKey, limit: number): Promise<Entries> {
    const own = await ownPostsIn(context, newest.viewer.id, [spaceId]);
    const wanted = { range: { before: TOP, oldest: after }, limit: limit + 1, filter };
    const [run] = await readOldest(context.platform.db, [spaceId], wanted, await hiddenGroups.all());
    const keys = new Map([...own, ...(run?.keys ?? [])].map((key) => [keyText(key), key]));
    const later = newestFirst([...keys.values()].filter((key) => isNewer(key, after)));
    return batchOf((hiddenGroups.unjudged = later.toReversed().slice(0, limit)), limit);
  }
  return { ...newest, start: cursor == null ? BOTTOM : parsePostCursor(cursor), source };
}

/** For a caller who may read the space. */
export async function listSpacePosts(
  context: Context,
  spaceId: bigint,
  args: PageArgs & FilterArgs & { order?: 'NEWEST' | 'OLDEST' | 'TOP' | null },
  info: GraphQLResolveInfo,
): Promise<Connection<PostEdge>> {
  // A bad size is refused before the work of ranking.
  pageSize(args);
  const [viewer, filter] = [await viewerOf(context), checkFilter(args)];
  const newest = listOfFeed(
    context,
    feedOf(viewer, [postsIn(spaceId, viewer.id)], filter, FEED_MUTE_RULES),
    TOP,
  );
  if (args.order === 'TOP') {
    const page = {
      ranking: TOP_IN_SPACES,
      list: String(spaceId),
      newest: newest.source,
      after: args.after,
      info,
    };
    return pageOfPosts(context, args, { ...newest, ...(await topFirst(context, page)) });
  }
  if (args.order === 'OLDEST')
    return pageOfPosts(context, args, oldestFirst(context, spaceId, newest, filter, args.after));
  return pageOfPosts(context, args, { ...newest, start: parsePostCursor(args.after) });
}
