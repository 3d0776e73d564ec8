// The fast source. A window of the timeline tells which authors have posted in a stretch of time. The reader and the
// pulled authors join them, and Postgres gives their posts in that stretch.
import { RedisOutage, reportRefusal, together } from '@fanline/platform';
import type { Batch, Context } from '@fanline/platform';
import { isNewer, newestPosts, postCursor, readPosts, type FoundPosts, type PostKey } from '@fanline/posts';
import {
  FOLLOWING,
  STANDING_COLUMNS,
  rememberRelationship,
  unmutedFollowSql,
  type Standing,
} from '@fanline/users';
import { fillTimeline } from '../timelines/fill.ts';
import { isDeliveryLate } from '../timelines/lateness.ts';
import { STAMP_COLUMNS, toStamp, type StampParts } from '../timelines/stamp.ts';
import { readTimeline } from '../timelines/timeline.ts';
import type { FeedQuery } from './query.ts';
import { homeOf } from './rules.ts';

/** Why the timeline cannot answer. The runbook explains each, as a `source` of feed reads. */
export type Fallback = 'miss' | 'floor' | 'short' | 'late' | 'redis-down';

/** The sizes of the windows that one read tries, in pages. */
const WINDOWS = [1, 10];
const FEW_PULLED = 256;

// Gives the stamp, with the reader's row about each author who is in the window or is pulled, and is followed and
// not muted. With few pulled authors active, each is looked up among the reader's follows; with many, the other way
// round. OFFSET 0 keeps the planner on one probe for each author. All of it lives on the reader's shard.
const chooseAuthors = together<StampParts & (Standing | { otherId: null })>(
  {
    name: 'choose-feed-authors',
    text: `SELECT ${STAMP_COLUMNS}, chosen.* FROM timeline_epoch CROSS JOIN users
      CROSS JOIN (SELECT array(SELECT author_id FROM pull_authors WHERE post_id >= $4 LIMIT ${FEW_PULLED + 1}) AS ids OFFSET 0) AS active
      LEFT JOIN LATERAL (SELECT ${STANDING_COLUMNS} FROM (
        SELECT * FROM relationships WHERE user_id = $1 AND other_id = ANY($3::bigint[] ||
          CASE WHEN cardinality(active.ids) <= ${FEW_PULLED} THEN active.ids
          ELSE array(SELECT author_id FROM relationships JOIN pull_authors ON author_id = other_id
            WHERE user_id = $1 AND state = ${FOLLOWING} AND post_id >= $4) END) OFFSET 0
      ) AS relationships WHERE ${unmutedFollowSql('$5')}) AS chosen ON true
    WHERE users.id = $1 AND users.subject = $2 AND NOT users.deleted`,
  },
  ['bigint', 'text', 'bigint[]', 'bigint', 'timestamptz'],
);

/** Up to `limit` posts from the stretch of time that the next `entries` entries of the timeline cover. Null if the account is gone. */
async function readWindow(
  context: Context,
  { readerId, subject, range, withOwn }: FeedQuery,
  { before, entries, limit }: { before: PostKey; entries: number; limit: number },
): Promise<Batch<PostKey, PostKey> | Fallback | null> {
  const { platform } = context;
  const window = await readTimeline(platform, readerId, before, entries);
  if (!window) return 'miss';
  if (!isNewer(before, window.floor)) return 'floor';
  const bottom = window.entries[entries - 1] ?? window.floor;
  const oldest = isNewer(bottom, range.oldest) ? bottom : range.oldest;

  const pushed = window.entries.filter((entry) => !isNewer(oldest, entry)).map((entry) => entry.authorId);
  const chosen = await chooseAuthors(platform.db, readerId, subject, pushed, oldest.id, new Date());
  if (!chosen[0]) return null;
  if (toStamp(chosen[0]) !== window.stamp) return 'miss';
  const authorIds = withOwn ? [readerId] : [];
  for (const relationship of chosen) {
    if (relationship.otherId === null) continue;
    authorIds.push(relationship.otherId);
    rememberRelationship(context, relationship);
  }

  const candidates = await newestPosts(platform, { authorIds, range: { before, oldest }, limit }, readerId);
  const last = candidates[limit - 1];
  if (last) return { candidates, next: last };
  // The end of a bounded range is known here. The end of the feed is not: work on its way may add to it.
  if (range.oldest.id > 0n && oldest === range.oldest) return { candidates, next: null };
  return bottom === window.floor ? 'floor' : { candidates, next: oldest };
}

async function readWindows(context: Context, query: FeedQuery): Promise<FoundPosts | Fallback | null> {
  const sizes = WINDOWS.values();
  let whyStopped: Fallback | null = 'short';
  const source = async (before: PostKey, limit: number): Promise<Batch<PostKey, PostKey> | null> => {
    const pages = sizes.next().value;
    if (pages === undefined) return null;
    const batch = await readWindow(context, query, { before, entries: pages * query.wanted, limit });
    if (batch !== null && typeof batch !== 'string') return batch;
    whyStopped = batch;
    return null;
  };
  const list = { ...homeOf(query.readerId), start: query.range.before, source, cursorOf: postCursor };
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
    return result === 'miss' && (await fillTimeline(platform, query.readerId))
      ? await readWindows(context, query)
      : result;
  } catch (error) {
    if (!(error instanceof RedisOutage)) throw error;
    reportRefusal(platform, error);
    return 'redis-down';
  }
}
