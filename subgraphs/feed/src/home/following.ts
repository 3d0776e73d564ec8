// The home feed's source of followed accounts. A window of the reader's timeline tells which authors have posted in a stretch
// of time. The reader and the pulled authors join them, and Postgres gives their posts in that stretch. That is two store
// calls at any page size. Where the timeline cannot answer, Postgres does alone, at one index probe for each followed account.
import { batchOf, longRead, RedisOutage, Refusal, reportRefusal, type Context } from '@fanline/platform';
import { isNewer, type Entries, type FeedSource, type PostKey, type Rule, type Wanted } from '@fanline/posts';
import { FOLLOWING, roughFollowingCount } from '@fanline/users';
import { describeDelivery } from '../timelines/fan-out.ts';
import { fillTimeline } from '../timelines/fill.ts';
import { isDeliveryLate } from '../timelines/lateness.ts';
import { toStamp } from '../timelines/stamp.ts';
import { readTimeline } from '../timelines/timeline.ts';
import type { Fallback, HomeRead } from './reader.ts';
import { readAllFollowedPosts, readWindowPosts } from './statements.ts';

const OWN_OR_FOLLOWED: Rule = {
  name: 'own or followed',
  cause: 'this account follows neither its author nor anyone who has reposted it',
  allows: ({ authorId, relationship, repost }, viewer) =>
    (repost?.by.id ?? authorId) === viewer.id || (repost?.relationship ?? relationship).state === FOLLOWING,
};

/** The wanted posts from the stretch of time that the next `size` entries of the timeline cover. */
async function readWindow(
  context: Context,
  read: HomeRead,
  wanted: Wanted,
  size: number,
): Promise<Entries | Fallback> {
  const { range, limit, filter } = wanted;
  const { before } = range;
  const window = await readTimeline(context.platform, read.readerId, before, size);
  if (!window) return 'miss';
  if (!isNewer(before, window.floor)) return 'floor';
  const bottom = window.entries[size - 1] ?? window.floor;
  const oldest = isNewer(bottom, range.oldest) ? bottom : range.oldest;

  const pushed = window.entries.filter((entry) => !isNewer(oldest, entry)).map((entry) => entry.authorId);
  const { stamp, candidates } = await readWindowPosts(
    context,
    read,
    { range: { before, oldest }, limit, filter },
    pushed,
  );
  if (toStamp(stamp) !== window.stamp) return 'miss';
  const last = candidates[limit - 1];
  if (last) return { candidates, next: last };
  // The end of a bounded range is known here. The end of the feed is not: work on its way may add to it.
  if (range.oldest.id > 0n && oldest === range.oldest) return { candidates, next: null };
  return bottom === window.floor ? 'floor' : { candidates, next: oldest };
}

/** As `readWindow`, and fills a missing timeline unless another request is doing that. */
async function readFromTimeline(
  context: Context,
  read: HomeRead,
  wanted: Wanted,
  size: number,
): Promise<Entries | Fallback> {
  const { platform } = context;
  if (await isDeliveryLate(platform)) return 'late';
  try {
    const result = await readWindow(context, read, wanted, size);
    if (result !== 'miss') return result;
    const follows = await roughFollowingCount(platform, read.readerId);
    const isFilled = await longRead(context, follows, () => fillTimeline(platform, read.readerId));
    return isFilled ? await readWindow(context, read, wanted, size) : result;
  } catch (error) {
    if (!(error instanceof RedisOutage)) throw error;
    reportRefusal(platform, error);
    return 'redis-down';
  }
}

/** Null if the operation has read too much already. */
async function readFromPostgres(context: Context, read: HomeRead, wanted: Wanted): Promise<Entries | null> {
  const { platform, budget } = context;
  return longRead(context, await roughFollowingCount(platform, read.readerId), async () => {
    if (!budget.hasProbes('feeds')) return null;
    const { following, candidates } = await readAllFollowedPosts(context, read, wanted);
    budget.spendProbes('feeds', following);
    return batchOf<PostKey>(candidates, wanted.limit);
  });
}

/**
 * The sizes of the windows that one read tries, in entries. Timelines hold all kinds, so a feed of some kinds gets one wide
 * window, and those that are rare in it are left to Postgres.
 */
const windowSizes = ({ limit, filter }: Wanted, pageSize: number): number[] =>
  filter.kinds ? [3 * limit] : [limit, 4 * limit, 10 * pageSize];

/** The posts and reposts of the reader and of those whom the reader follows. It serves one read. */
export function following(read: HomeRead): FeedSource {
  let [windows, pageSize, hasAskedPostgres] = [0, 0, false];

  async function readNext(context: Context, wanted: Wanted): Promise<Entries | null> {
    const size = windowSizes(wanted, (pageSize ||= wanted.limit))[windows++];
    const found = read.fallback ?? (size ? await readFromTimeline(context, read, wanted, size) : 'short');
    if (typeof found !== 'string') return found;
    read.fallback = found;
    const batch = await readFromPostgres(context, read, wanted);
    // A page stops short only after it has passed over hidden posts. One that cannot even begin is refused.
    if (!batch && !hasAskedPostgres)
      throw new Refusal(
        'LIMIT_EXCEEDED',
        'The operation reads the feed too many times; ask for fewer pages at once',
      );
    hasAskedPostgres = true;
    return batch;
  }

  /** A window may have fewer posts than it has entries, so this goes on until the batch is full. */
  async function newest(context: Context, wanted: Wanted): Promise<Entries | null> {
    const batch = await readNext(context, wanted);
    const limit = wanted.limit - (batch?.candidates.length ?? 0);
    if (!batch?.next || limit === 0) return batch;
    const rest = await newest(context, { ...wanted, limit, range: { ...wanted.range, before: batch.next } });
    return rest && { candidates: [...batch.candidates, ...rest.candidates], next: rest.next };
  }

  return {
    rule: OWN_OR_FOLLOWED,
    newest,
    deliveryOf: async (platform, entry) =>
      entry.authorId === read.readerId
        ? "it is the account's own, so it is pulled at each read"
        : describeDelivery(platform, entry),
  };
}
