import type { Event, Handler, Platform, Statement } from '@fanline/platform';
import { postCreated, type PostKey } from '@fanline/posts';
import { loadFollowerCount, someFollowerIds } from '@fanline/users';
import pLimit from 'p-limit';
import { feedMetrics } from './metrics.ts';
import { announce } from './notices.ts';
import { pushToTimelines } from './timeline/timeline.ts';

type Created = Event<{ post: string }>;

const AUTHORS_AT_ONCE = 4;

// The row only rises, so crossing the threshold either way, or changing it, loses nothing.
const raisePullRow: Statement<never> = {
  name: 'raise-pull-row',
  text: `INSERT INTO pull_authors (author_id, post_id) VALUES ($1, $2)
    ON CONFLICT (author_id) DO UPDATE SET post_id = excluded.post_id WHERE excluded.post_id > pull_authors.post_id`,
};

const keyOf = ({ userId, data }: Created): PostKey => ({ id: BigInt(data.post), authorId: userId });

async function deliver(
  platform: Platform,
  authorId: bigint,
  events: Created[],
  storedCount: number,
): Promise<void> {
  const { FANOUT_THRESHOLD: threshold, LAG_DEADLINE_SECONDS: deadline } = platform.config;
  const { deliveries, writes } = feedMetrics(platform);
  const posts = events.map(keyOf).toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const isLate = events.some(({ lane, ageMs }) => lane === 'large' && ageMs > deadline * 1000);
  // Pulling is always exact, so the stored count may choose it. Pushing needs the real list.
  const followers =
    isLate || storedCount >= threshold ? null : await someFollowerIds(platform, authorId, threshold);
  if (followers === null || followers.length >= threshold) {
    await platform.db.query(raisePullRow, authorId, posts.at(-1)?.id);
    deliveries.inc({ way: isLate ? 'late' : 'pulled' }, posts.length);
    return;
  }
  for (const post of posts) writes.observe(await pushToTimelines(platform, followers, post));
  deliveries.inc({ way: 'pushed' }, posts.length);
}

export const fanOut: Handler<{ post: string }> = {
  kind: postCreated,
  async handle(platform, events) {
    const authorIds = [...new Set(events.map((event) => event.userId))];
    const counts = await Promise.all(authorIds.map((id) => loadFollowerCount.fresh(platform, id)));
    const limit = pLimit(events[0]?.lane === 'large' ? 1 : AUTHORS_AT_ONCE);
    await Promise.all(
      authorIds.map((id, index) =>
        limit(() =>
          deliver(
            platform,
            id,
            events.filter((event) => event.userId === id),
            counts[index] ?? 0,
          ),
        ),
      ),
    );
  },
  onDone: (platform, events) => announce(platform, events.map(keyOf)),
};
