import { loadOwnEvents, oncePer } from '@fanline/platform';
import type { Context, PageArgs, Platform } from '@fanline/platform';
import {
  BOTTOM,
  checkEntries,
  checkFilter,
  isNewer,
  listOfFeed,
  parsePostCursor,
  postCursor,
  publicPostId,
  readPosts,
  TOP,
  WHOLE_FEED,
} from '@fanline/posts';
import type { FilterArgs, FoundPosts, Need, PostKey, Range } from '@fanline/posts';
import { likelyCallerId, requireAccount, viewerOf } from '@fanline/users';
import { Counter } from 'prom-client';
import { loadReaderCounts } from '../timelines/stamp.ts';
import { beginFirstWindow, type HomeRead } from './following.ts';
import { homeOf, withRoute } from './home.ts';
import { toFeedPage, type FeedEdge, type FeedPage } from './page.ts';

const MOST_NEW_POSTS = 100;

export const feedReads = oncePer(
  ({ metrics }: Platform) =>
    new Counter({
      name: 'fanline_feed_reads_total',
      help: 'Feed pages by what served them: the timeline, or SQL for the named reason.',
      labelNames: ['source'],
      registers: [metrics],
    }),
);

/** The sources need these before they can name a post, so they join the statement that reads the journal. */
function beginOwnReads(context: Context, readerId: bigint, selected: Need[]): void {
  // A page with counts reads the reader's unfinished events anyway.
  const isCounting = selected.some(({ readAhead }) => readAhead === loadOwnEvents);
  // A failure is met again by whatever needs those rows.
  loadReaderCounts(context, readerId).catch(() => {});
  if (isCounting) loadOwnEvents(context, readerId).catch(() => {});
}

/** The caller's feed within a range, newest first. */
export async function readFeed(
  context: Context,
  { before, oldest }: Range,
  wanted: number,
  { filter = WHOLE_FEED, withOwn = true, selected = [] as Need[] } = {},
): Promise<FoundPosts> {
  const likelyId = likelyCallerId(context);
  const firstWindow = likelyId
    ? beginFirstWindow(context, likelyId, before, { limit: wanted, filter })
    : undefined;
  if (likelyId) beginOwnReads(context, likelyId, selected);
  const { id } = await requireAccount(context);
  const read: HomeRead = { withoutOwn: !withOwn, firstWindow };
  const list = listOfFeed(context, homeOf(id, filter, read), before, oldest);
  const found = await readPosts(context, list, wanted, selected);
  feedReads(context.platform).inc({ source: read.fallback ?? 'timeline' });
  return { edges: found.edges.map(withRoute), stoppedAt: found.stoppedAt };
}

export const feedPage = (
  context: Context,
  args: PageArgs & FilterArgs & { order?: string | null },
): Promise<FeedPage> =>
  toFeedPage(context, args, {
    name: 'home',
    read: (filter, before, wanted, selected) =>
      readFeed(context, { before, oldest: BOTTOM }, wanted, { filter, selected }),
  });

export async function newPostCount(context: Context, args: FilterArgs & { since: string }): Promise<number> {
  const head = parsePostCursor(args.since, 'since');
  const options = { filter: checkFilter(args), withOwn: false };
  const { edges } = await readFeed(context, { before: TOP, oldest: head }, MOST_NEW_POSTS, options);
  return edges.filter(({ key }) => isNewer(key, head)).length;
}

/** Null unless the post is in the caller's feed, in its own place or in that of the cursor. */
export async function feedEdgeOf(
  context: Context,
  post: PostKey,
  cursor?: string | null,
): Promise<FeedEdge | null> {
  const key = cursor == null ? post : parsePostCursor(cursor, 'cursor');
  const { id } = await viewerOf(context);
  const [entry] = id === null ? [] : await checkEntries(context, homeOf(id), [key]);
  return entry && publicPostId(entry.node) === publicPostId(post)
    ? withRoute({ cursor: postCursor(key), ...entry })
    : null;
}
