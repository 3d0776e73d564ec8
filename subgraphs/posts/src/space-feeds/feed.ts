import {
  batchOf,
  defineRead,
  pageSize,
  type Connection,
  type Context,
  type PageArgs,
} from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import { BOTTOM, isNewer, newestFirst, parsePostCursor, TOP, type PostKey } from '../hydration/key.ts';
import { FEED_MUTE_RULES } from '../muted-words/rule.ts';
import { pageOfPosts, type PostEdge, type PostList } from '../pipeline/read.ts';
import { LISTED } from '../placements/association.ts';
import { newestInSpaces, ownPostsIn } from '../placements/read.ts';
import { isListedIn } from '../policy/placement.ts';
import { feedOf, listOfFeed, type FeedSource } from '../sources/feed.ts';
import { checkFilter, type FilterArgs } from '../sources/filter.ts';
import { topFirst } from './top.ts';

export const postsIn = (spaceId: bigint, readerId: bigint | null): FeedSource => ({
  rule: { name: 'in the space', allows: (post) => !post.repost && isListedIn(post, spaceId) },
  newest: (context, wanted) => newestInSpaces(context, readerId, [spaceId], wanted),
});

const readOldest = defineRead<PostKey>({
  name: 'list-oldest-space-posts',
  types: { spaceId: 'bigint', id: 'bigint', authorId: 'bigint', limit: 'bigint' },
  text: `SELECT post_id AS id, author_id AS "authorId" FROM space_posts WHERE space_id = :spaceId AND state = ${LISTED}
    AND (post_id, author_id) > (:id, :authorId) ORDER BY post_id, author_id LIMIT :limit`,
  ofEach: true,
  mostCalls: 100,
});

const oldestFirst = (
  context: Context,
  spaceId: bigint,
  newest: PostList,
  cursor?: string | null,
): PostList => ({
  ...newest,
  start: cursor == null ? BOTTOM : parsePostCursor(cursor),
  async source({ id, authorId }, limit) {
    const own = (await ownPostsIn(context, newest.viewer.id, [spaceId])).filter((key) =>
      isNewer(key, { id, authorId }),
    );
    const indexed = await readOldest(context.platform.db, { spaceId, id, authorId, limit });
    const lacking = own.filter(
      (key) => !indexed.some((other) => other.id === key.id && other.authorId === key.authorId),
    );
    return batchOf(
      newestFirst([...indexed, ...lacking])
        .toReversed()
        .slice(0, limit),
      limit,
    );
  },
});

/** For a caller who may read the space. */
export async function listSpacePosts(
  context: Context,
  spaceId: bigint,
  args: PageArgs & FilterArgs & { order?: 'NEWEST' | 'OLDEST' | 'TOP' | null },
): Promise<Connection<PostEdge>> {
  // A bad size is refused before the work of ranking.
  pageSize(args);
  const viewer = await viewerOf(context);
  const newest = listOfFeed(
    context,
    feedOf(viewer, [postsIn(spaceId, viewer.id)], checkFilter(args), FEED_MUTE_RULES),
    TOP,
  );
  if (args.order === 'TOP')
    return pageOfPosts(context, args, await topFirst(context, spaceId, newest, args.after));
  if (args.order === 'OLDEST')
    return pageOfPosts(context, args, oldestFirst(context, spaceId, newest, args.after));
  return pageOfPosts(context, args, { ...newest, start: parsePostCursor(args.after) });
}
