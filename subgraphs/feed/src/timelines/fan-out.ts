import {
  inSpans,
  isPending,
  type Deferral,
  type Event,
  type EventSpans,
  type Platform,
  type Subscriber,
} from '@fanline/platform';
import {
  idsIn,
  postCreated,
  postReleased,
  repostCreated,
  type PostChange,
  type PostKey,
} from '@fanline/posts';
import { readFollowerCount, someFollowerIds } from '@fanline/users';
import pLimit from 'p-limit';
import { announce, type Delivered } from './announce.ts';
import { timelineMetrics } from './metrics.ts';
import { notePulled } from './pulled.ts';
import { pushToTimelines } from './timeline.ts';

type Created = Event<PostChange>;

/** How many followers an author has. A small author's are listed too. */
interface Audience {
  count: number;
  ids?: string[];
}

interface Delivery {
  way: 'pushed' | 'pulled' | 'late';
  followers: number;
}

const AUTHORS_AT_ONCE = 16;

const keyOf = ({ userId, data }: Created): PostKey => ({ id: BigInt(data.post), authorId: userId });

const isForFeeds = ({ data }: Created): boolean => data.parent === undefined;

/** Spaces and tags are pulled, so a post costs them no delivery. They only hear of it. */
function toDelivered(event: Created): Delivered {
  const { isSpacePost, listedIn, tags } = event.data;
  return {
    key: keyOf(event),
    routes: [...(isSpacePost ? [] : [event.userId, ...idsIn(tags)]), ...idsIn(listedIn)],
  };
}

const leastLarge = ({ config }: Platform): number => Math.ceil(config.FANOUT_THRESHOLD / 10);

/** Most authors are small, and for those one read is enough. */
async function readAudience(platform: Platform, authorId: bigint): Promise<Audience> {
  const ids = await someFollowerIds(platform, authorId, leastLarge(platform));
  if (ids.length < leastLarge(platform)) return { count: ids.length, ids };
  return { count: await readFollowerCount(platform, authorId) };
}

/** Pushes one author's posts into the followers' timelines, or marks them to be pulled when a feed is read. */
async function deliver(
  platform: Platform,
  authorId: bigint,
  events: Created[],
  { count: storedCount, ids }: Audience,
): Promise<Delivery> {
  const { FANOUT_THRESHOLD: threshold, LAG_DEADLINE_SECONDS: deadline } = platform.config;
  const { deliveries, writes } = timelineMetrics(platform);
  const posts = events.map(keyOf).toSorted((a, b) => (a.id < b.id ? -1 : 1));
  const isLate = events.some(({ lane, ageMs }) => lane === 'large' && ageMs > deadline * 1000);
  // Pulling is always exact, so the stored count may choose it. Pushing needs the real list.
  const followers =
    isLate || storedCount >= threshold
      ? null
      : (ids ?? (await someFollowerIds(platform, authorId, threshold)));
  if (followers === null || followers.length >= threshold) {
    await notePulled(platform, posts.at(-1) as PostKey);
    const way = isLate ? 'late' : 'pulled';
    deliveries.inc({ way }, posts.length);
    return { way, followers: storedCount };
  }
  for (const post of posts) writes.observe(await pushToTimelines(platform, followers, post));
  deliveries.inc({ way: 'pushed' }, posts.length);
  return { way: 'pushed', followers: followers.length };
}

const DELIVERY_SPANS: EventSpans<Created, Delivery> = {
  start: () => ({ name: 'deliver post', kind: 'internal' }),
  end: ({ way, followers }) => ({ attributes: { 'fanline.delivery': way, 'fanline.followers': followers } }),
};

export const fanOut: Subscriber<PostChange> = {
  name: 'fan-out',
  kinds: [postCreated, repostCreated],
  async handle(platform, all) {
    const events = all.filter((event) => isForFeeds(event) && !event.data.isSpacePost);
    const threshold = platform.config.FANOUT_THRESHOLD;
    const isLargeLane = events[0]?.lane === 'large';
    const limit = pLimit(isLargeLane ? 1 : AUTHORS_AT_ONCE);
    const deliverOrDefer = async (authorId: bigint): Promise<Deferral[]> => {
      const own = events.filter((event) => event.userId === authorId);
      const audience = await readAudience(platform, authorId);
      // An author at the threshold costs one write, so only those from a tenth of it up to it are large.
      if (!isLargeLane && !audience.ids && audience.count < threshold)
        return own.map((event) => ({ event, lane: 'large' as const }));
      await inSpans(platform, own, DELIVERY_SPANS, () => deliver(platform, authorId, own, audience));
      return [];
    };
    const authorIds = [...new Set(events.map((event) => event.userId))];
    return (await Promise.all(authorIds.map((id) => limit(deliverOrDefer, id)))).flat();
  },
  afterFinish: (platform, events) =>
    announce(platform, {
      posts: events
        .filter((event) => isForFeeds(event) && !event.data.backdated && !event.data.held)
        .map(toDelivered),
    }),
};

/** A held post is delivered like any other, and the policy hides it. So letting it through takes only a notice. */
export const announceReleased: Subscriber<PostChange & { edited?: number }> = {
  name: 'announce-released',
  kinds: [postReleased],
  handle: () => Promise.resolve(),
  afterFinish: (platform, events) =>
    announce(platform, {
      posts: events.filter((event) => isForFeeds(event) && !event.data.edited).map(toDelivered),
    }),
};

/** How an entry reaches its author's followers, in words. */
export async function describeDelivery({ db }: Platform, { id, authorId }: PostKey): Promise<string> {
  if (await isPending(db, fanOut.kinds, authorId, { post: String(id) }))
    return 'it is still waiting in the outbox, so a page may lack it for now';
  const pulled = await db.prisma.pullAuthor.findUnique({ where: { authorId } });
  return pulled && pulled.postId >= id
    ? 'it is pulled when a follower reads'
    : "it is pushed to followers' timelines";
}
