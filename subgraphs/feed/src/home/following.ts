// The home feed's source of followed accounts. A window of the reader's timeline has the pushed entries of a stretch of time.
// The reader's own entries and the pulled authors' join them. Where the timeline cannot answer, the newest entries of every
// followed account are merged instead.
import { batchOf, sizedRead, RedisOutage, Refusal, reportRefusal, type Context } from '@fanline/platform';
import {
  isForSpace,
  isNewer,
  keyText,
  MUTED_WORDS,
  loadRows,
  mayPass,
  merge,
  readAhead,
  selectedIn,
} from '@fanline/posts';
import type { Entries, FeedSource, PostKey, Rule, ShownRow, Wanted } from '@fanline/posts';
import { FOLLOWING, isMuted, loadStandings, roughFollowingCount, unmutedFollowedIds } from '@fanline/users';
import { describeDelivery } from '../timelines/fan-out.ts';
import { fillForRead } from '../timelines/fill.ts';
import { isDeliveryLate } from '../timelines/lateness.ts';
import { pulledSince } from '../timelines/pulled.ts';
import { loadStamp } from '../timelines/stamp.ts';
import { dropTimelines, readTimeline, type Window } from '../timelines/timeline.ts';
import { newestForReader } from './hidden-reposts.ts';

/** Why the timeline cannot answer. The runbook explains each, as a `source` of feed reads. */
type Fallback = 'miss' | 'floor' | 'short' | 'late' | 'redis-down';

/** One read of a home feed. */
export interface HomeRead {
  withoutOwn?: boolean;
  withEchoes?: boolean;
  /** All whom the reader follows and has not muted, if the caller has read those. No timeline is read then. */
  followedIds?: bigint[];
  firstWindow?: EarlyWindow;
  /** Set once the timeline has been unable to answer. */
  fallback?: Fallback;
}

interface EarlyWindow {
  readerId: bigint;
  window: Promise<Window | null>;
}

interface Reader {
  readerId: bigint;
  /** The reader, unless the read leaves their own posts out. */
  own: bigint[];
}

export const OWN_OR_FOLLOWED: Rule = {
  name: 'own or followed',
  cause: 'it does not come from this account or one that it follows, as a post for followers or as a repost',
  allows: (post, viewer) =>
    ((post.repost?.by.id ?? post.authorId) === viewer.id ||
      (post.repost ?? post).relationship.state === FOLLOWING) &&
    !isForSpace(post),
};

/** The rows of what the feed's other sources have from `oldest` on. */
async function rowsBeside(context: Context, { range, others }: Wanted): Promise<ShownRow[]> {
  const keys: PostKey[] = [];
  for (const batch of (await others) ?? [])
    for (const key of batch?.candidates ?? []) if (!isNewer(range.oldest, key)) keys.push(key);
  return keys.length === 0 ? [] : (await loadRows(context, keys)).filter((row) => row !== null);
}

/**
 * The wanted entries of a range: the pushed ones that are given, the reader's own, and the pulled ones. Null if most
 * of the pushed ones have expired.
 */
async function withPulled(
  context: Context,
  { readerId, own }: Reader,
  wanted: Wanted,
  pushed: PostKey[],
): Promise<Entries | null> {
  const { range, limit, filter, isEcho } = wanted;
  const [loaded, pulledIds, beside] = await Promise.all([
    loadRows(context, pushed),
    pulledSince(context, readerId, range.oldest.id),
    rowsBeside(context, wanted),
  ]);
  if (2 * loaded.filter((row) => row?.isExpired).length > pushed.length) return null;
  const isKnownEcho = ({ id, authorId, repostId, repostAuthorId }: ShownRow): boolean =>
    repostId !== null &&
    !!isEcho?.(keyText({ id: repostId, authorId: repostAuthorId as bigint }), id, authorId);
  const rows = loaded.filter(
    (row): row is ShownRow => row !== null && mayPass(filter, row) && !isKnownEcho(row),
  );

  const more = { accountIds: pulledIds, lowId: range.oldest.id, highId: range.before.id };
  await readAhead(context, readerId, rows.concat(beside), [MUTED_WORDS, ...selectedIn(context)], more);
  const authorIds = [...pulledIds, ...rows.map(({ authorId }) => authorId)];
  const [standings, now] = [await loadStandings(context, readerId, authorIds), Date.now()];
  const isHeard = (at: number): boolean => standings[at]?.state === FOLLOWING && !isMuted(standings[at], now);
  const pulled = await newestForReader(
    context,
    [...own, ...pulledIds.filter((_id, at) => isHeard(at))],
    wanted,
    readerId,
  );
  const heard = rows.filter(
    ({ repostId }, at) =>
      isHeard(pulledIds.length + at) && (repostId === null || standings[pulledIds.length + at]?.showsReposts),
  );
  if (pulled.candidates.length === 0 && !pulled.next) return batchOf(heard.slice(0, limit), limit);
  return merge([{ candidates: heard, next: null }, pulled], limit);
}

/** The wanted posts from the stretch of time that the next `size` entries of the timeline cover. */
async function readWindow(
  context: Context,
  reader: Reader,
  wanted: Wanted,
  size: number,
  window: Window | null,
): Promise<Entries | Fallback> {
  const { range, limit, filter, isEcho, others } = wanted;
  const { before } = range;
  if (!window) return 'miss';
  if (!isNewer(before, window.floor)) return 'floor';
  const bottom = window.entries[size - 1] ?? window.floor;
  const oldest = isNewer(bottom, range.oldest) ? bottom : range.oldest;

  const pushed = window.entries.filter((entry) => !isNewer(oldest, entry));
  const [entries, stamp] = await Promise.all([
    withPulled(context, reader, { range: { before, oldest }, limit, filter, isEcho, others }, pushed),
    loadStamp(context, reader.readerId),
  ]);
  // A fill leaves expired posts out, so a new timeline costs less than passing over them at each read.
  if (!entries) await dropTimelines(context.platform, [String(reader.readerId)]);
  if (!entries || stamp !== window.stamp) return 'miss';
  // The end of a bounded range is known here. The end of the feed is not: work on its way may add to it.
  if (entries.next || (range.oldest.id > 0n && oldest === range.oldest)) return entries;
  return bottom === window.floor ? 'floor' : { candidates: entries.candidates, next: oldest };
}

/** As `readWindow`, and fills a missing timeline unless another request is doing that. */
async function readFromTimeline(
  context: Context,
  reader: Reader,
  wanted: Wanted,
  size: number,
  begun?: Promise<Window | null>,
): Promise<Entries | Fallback> {
  const { platform } = context;
  if (await isDeliveryLate(platform)) return 'late';
  try {
    const { before } = wanted.range;
    const window = await (begun ?? readTimeline(platform, reader.readerId, before, size));
    const result = await readWindow(context, reader, wanted, size, window);
    if (result !== 'miss') return result;
    const filled = await fillForRead(context, reader.readerId);
    if (filled) filled.entries = filled.entries.filter((entry) => isNewer(before, entry)).slice(0, size);
    return await readWindow(context, reader, wanted, size, filled);
  } catch (error) {
    if (!(error instanceof RedisOutage)) throw error;
    reportRefusal(platform, error);
    return 'redis-down';
  }
}

/** Null if the operation has read too much already. */
async function readAllFollowed(
  context: Context,
  { readerId, own }: Reader,
  wanted: Wanted,
  followed: () => Promise<bigint[]>,
): Promise<Entries | null> {
  const { platform, budget } = context;
  return sizedRead(context, await roughFollowingCount(platform, readerId), async () => {
    if (!budget.hasProbes('feeds')) return null;
    const authorIds = [...own, ...(await followed())];
    budget.spendProbes('feeds', authorIds.length);
    return newestForReader(context, authorIds, wanted, readerId);
  });
}

/**
 * The sizes of the windows that one read tries, in entries. Timelines hold all kinds, so a feed of some kinds gets one wide
 * window, and those that are rare in it are left to Postgres.
 */
const windowSizes = ({ limit, filter }: Omit<Wanted, 'range'>, pageSize: number): number[] =>
  filter.kinds ? [3 * limit] : [limit, 4 * limit, 10 * pageSize];

/** Asks Redis for a read's first window while Postgres is still being asked who the caller is. */
export function beginFirstWindow(
  context: Context,
  readerId: bigint,
  before: PostKey,
  wanted: Omit<Wanted, 'range'>,
): EarlyWindow {
  const window = readTimeline(
    context.platform,
    readerId,
    before,
    windowSizes(wanted, wanted.limit)[0] as number,
  );
  // The read may turn out not to need it.
  window.catch(() => {});
  return { readerId, window };
}

/** The posts and reposts of the reader and of those whom the reader follows. It serves one read. */
export function following(readerId: bigint, read: HomeRead): FeedSource {
  const reader = { readerId, own: read.withoutOwn ? [] : [readerId] };
  let [windows, pageSize] = [0, 0];
  let followed: Promise<bigint[]> | undefined;

  async function readNext(context: Context, wanted: Wanted): Promise<Entries | null> {
    const begun =
      windows === 0 && read.firstWindow?.readerId === readerId ? read.firstWindow.window : undefined;
    const size = windowSizes(wanted, (pageSize ||= wanted.limit))[windows++];
    const found =
      read.fallback ??
      (size && !read.followedIds ? await readFromTimeline(context, reader, wanted, size, begun) : 'short');
    if (typeof found !== 'string') return found;
    read.fallback = found;
    const batch = await readAllFollowed(
      context,
      reader,
      wanted,
      () =>
        (followed ??= Promise.resolve(read.followedIds ?? unmutedFollowedIds(context.platform, readerId))),
    );
    // A page stops short only after it has passed over hidden posts. One that cannot even begin is refused.
    if (!batch && !followed)
      throw new Refusal(
        'LIMIT_EXCEEDED',
        'The operation reads the feed too many times; ask for fewer pages at once',
      );
    return batch;
  }

  /** A window may have fewer posts than it has entries, so this goes on until the batch is full. */
  async function newest(context: Context, wanted: Wanted): Promise<Entries | null> {
    const batch = await readNext(context, wanted);
    const limit = wanted.limit - (batch?.candidates.length ?? 0);
    if (!batch?.next || limit === 0 || read.fallback) return batch;
    const rest = await newest(context, { ...wanted, limit, range: { ...wanted.range, before: batch.next } });
    return rest && { candidates: [...batch.candidates, ...rest.candidates], next: rest.next };
  }

  return {
    rule: OWN_OR_FOLLOWED,
    newest,
    deliveryOf: async (platform, entry) =>
      entry.authorId === readerId
        ? "it is the account's own, so it is pulled at each read"
        : describeDelivery(platform, entry),
  };
}
