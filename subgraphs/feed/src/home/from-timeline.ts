// The fast source. A window of the timeline tells which authors have posted in a stretch of time. The reader and the
// pulled authors join them, and Postgres gives their posts in that stretch.
import { longRead, RedisOutage, reportRefusal, type Batch, type Context } from '@fanline/platform';
import { isNewer, postCursor, readPosts, type FoundPosts, type PostKey } from '@fanline/posts';
import { roughFollowingCount } from '@fanline/users';
import { fillTimeline } from '../timelines/fill.ts';
import { isDeliveryLate } from '../timelines/lateness.ts';
import { toStamp } from '../timelines/stamp.ts';
import { readTimeline } from '../timelines/timeline.ts';
import type { FeedQuery } from './query.ts';
import { homeOf } from './rules.ts';
import { readWindowPosts } from './statements.ts';

/** Why the timeline cannot answer. The runbook explains each, as a `source` of feed reads. */
export type Fallback = 'miss' | 'floor' | 'short' | 'late' | 'redis-down';

/**
 * The sizes of the windows that one read tries, in entries; null is as many as the posts that are still needed. Timelines
 * hold all kinds, so some kinds get one wide window, and those that are rare in it are left to Postgres.
 */
const windowsFor = ({ wanted, filter }: FeedQuery): (number | null)[] =>
  filter.kinds ? [3 * wanted] : [null, null, 10 * wanted];

/** Up to `limit` posts from the stretch of time that the next `entries` entries of the timeline cover. Null if the account is gone. */
async function readWindow(
  context: Context,
  query: FeedQuery,
  { before, entries, limit }: { before: PostKey; entries: number; limit: number },
): Promise<Batch<PostKey, PostKey> | Fallback | null> {
  const { platform } = context;
  const { readerId, range } = query;
  const window = await readTimeline(platform, readerId, before, entries);
  if (!window) return 'miss';
  if (!isNewer(before, window.floor)) return 'floor';
  const bottom = window.entries[entries - 1] ?? window.floor;
  const oldest = isNewer(bottom, range.oldest) ? bottom : range.oldest;

  const pushed = window.entries.filter((entry) => !isNewer(oldest, entry)).map((entry) => entry.authorId);
  const found = await readWindowPosts(context, query, { range: { before, oldest }, limit }, pushed);
  if (!found) return null;
  if (toStamp(found.stamp) !== window.stamp) return 'miss';
  const { candidates } = found;
  const last = candidates[limit - 1];
  if (last) return { candidates, next: last };
  // The end of a bounded range is known here. The end of the feed is not: work on its way may add to it.
  if (range.oldest.id > 0n && oldest === range.oldest) return { candidates, next: null };
  return bottom === window.floor ? 'floor' : { candidates, next: oldest };
}

async function readWindows(context: Context, query: FeedQuery): Promise<FoundPosts | Fallback | null> {
  const sizes = windowsFor(query).values();
  let whyStopped: Fallback | null = 'short';
  const source = async (before: PostKey, limit: number): Promise<Batch<PostKey, PostKey> | null> => {
    const size = sizes.next();
    if (size.done) return null;
    const batch = await readWindow(context, query, { before, entries: size.value ?? limit, limit });
    if (batch !== null && typeof batch !== 'string') return batch;
    whyStopped = batch;
    return null;
  };
  const list = {
    ...homeOf(query.readerId, query.filter, query),
    start: query.range.before,
    source,
    cursorOf: postCursor,
  };
  const found = await readPosts(context, list, query.wanted);
  return found.stoppedAt === null ? found : whyStopped;
}

/** The posts, or why Postgres must answer instead. Null if the reader's account is gone. */
export async function readFromTimeline(
  context: Context,
  query: FeedQuery,
): Promise<FoundPosts | Fallback | null> {
  const { platform } = context;
  if (await isDeliveryLate(platform)) return 'late';
  try {
    const result = await readWindows(context, query);
    if (result !== 'miss') return result;
    const follows = await roughFollowingCount(platform, query.readerId);
    const isFilled = await longRead(context, follows, () => fillTimeline(platform, query.readerId));
    return isFilled ? await readWindows(context, query) : result;
  } catch (error) {
    if (!(error instanceof RedisOutage)) throw error;
    reportRefusal(platform, error);
    return 'redis-down';
  }
}
