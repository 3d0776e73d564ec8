// The fast read. The timeline tells which authors have posted in a stretch of time; the reader and the pulled
// authors join them, and Postgres gives their posts in that stretch.
import { RedisOutage, reportRefusal, together, type Platform } from '@fanline/platform';
import { isNewer, newestPosts, type Post, type PostKey, type Range } from '@fanline/posts';
import { feedsReaderSql, FOLLOWING, isShownInFeed } from '@fanline/users';
import { fillTimeline } from './timeline/fill.ts';
import { readTimeline } from './timeline/timeline.ts';

export interface FeedQuery {
  readerId: bigint;
  /** Every path checks that the reader's account still belongs to it. */
  subject: string;
  range: Range;
  limit: number;
  withOwn: boolean;
}

/** Why the SQL pull query must answer instead. */
export type Fallback = 'miss' | 'floor' | 'short' | 'redis-down';

const REFILLS = 2;
const FEW_PULLED = 256;

// With few pulled authors active, each is looked up among the reader's follows; with many, the other way round.
// OFFSET 0 keeps the planner on one probe for each author. All of it lives on the reader's shard.
const chooseAuthors = together<{ epoch: bigint; authors: string | null }>(
  {
    name: 'choose-feed-authors',
    text: `SELECT epoch, (
      SELECT string_agg(other_id::text, ',') FROM (
        SELECT other_id, state, muted_at, muted_until FROM relationships WHERE user_id = $1 AND other_id = ANY($3::bigint[] ||
          CASE WHEN cardinality(active.ids) <= ${FEW_PULLED} THEN active.ids
          ELSE array(SELECT author_id FROM relationships JOIN pull_authors ON author_id = other_id
            WHERE user_id = $1 AND state = ${FOLLOWING} AND post_id >= $4) END) OFFSET 0
      ) AS edges WHERE ${feedsReaderSql('$5')}) AS authors
    FROM timeline_epoch, users,
      (SELECT array(SELECT author_id FROM pull_authors WHERE post_id >= $4 LIMIT ${FEW_PULLED + 1}) AS ids OFFSET 0) AS active
    WHERE users.id = $1 AND users.subject = $2 AND NOT users.deleted`,
  },
  ['bigint', 'text', 'bigint[]', 'bigint', 'timestamptz'],
);

const newerOf = (a: PostKey, b: PostKey): PostKey => (isNewer(a, b) ? a : b);

async function mergeOnce(platform: Platform, query: FeedQuery): Promise<Post[] | Fallback | null> {
  const { readerId, subject, range, limit, withOwn } = query;
  const found: Post[] = [];
  let { before } = range;
  for (let round = 0, count = limit; round <= REFILLS; round++, count *= 3) {
    const window = await readTimeline(platform, readerId, before, count);
    if (!window) return 'miss';
    if (!isNewer(before, window.floor)) return 'floor';
    const bottom = window.entries[count - 1] ?? window.floor;
    const oldest = newerOf(bottom, range.oldest);

    const candidates = window.entries
      .filter((entry) => !isNewer(oldest, entry))
      .map((entry) => entry.authorId);
    const [chosen] = await chooseAuthors(
      platform.db,
      readerId,
      subject,
      candidates,
      oldest.id,
      new Date().toISOString(),
    );
    if (!chosen) return null;
    if (chosen.epoch !== window.epoch) return 'miss';
    const authorIds = chosen.authors?.split(',').map(BigInt) ?? [];
    if (withOwn) authorIds.push(readerId);

    const posts = await newestPosts(platform, authorIds, { before, oldest }, count);
    found.push(...posts.filter((post) => isShownInFeed(readerId, post.author)));
    if (found.length >= limit) return found.slice(0, limit);
    const cut = posts[count - 1];
    // The end of a bounded range is known here. The end of the feed is not: work on its way may add to it.
    if (!cut && range.oldest.id > 0n && !isNewer(bottom, range.oldest)) return found;
    if (!cut && bottom === window.floor) return 'floor';
    before = cut ?? oldest;
  }
  return 'short';
}

/** Null if the reader's account is gone. */
export async function mergeFeed(platform: Platform, query: FeedQuery): Promise<Post[] | Fallback | null> {
  try {
    const result = await mergeOnce(platform, query);
    return result === 'miss' && (await fillTimeline(platform, query.readerId))
      ? await mergeOnce(platform, query)
      : result;
  } catch (error) {
    if (!(error instanceof RedisOutage)) throw error;
    reportRefusal(platform, error);
    return 'redis-down';
  }
}
