import { DAY_MS, longRead, type Context } from '@fanline/platform';
import {
  BOTTOM,
  checkEntries,
  latestReactions,
  loadEngagement,
  parsePostCursor,
  publicPostId,
  TOP,
} from '@fanline/posts';
import type { Engagement, PostEdge, PostKey, VisiblePost } from '@fanline/posts';
import { latestUnmutedIds } from '@fanline/users';
import { readFeed } from '../home/feed.ts';
import { popularPosts } from './popular.ts';
import { forYouOf, type Pick } from './rules.ts';

const MOST_CANDIDATES = 500;
const [HOME_PAGES, HOME_PAGE] = [3, 100];
const FROM_REACTIONS = 100;
/** Whose reactions count: the accounts that the reader has followed last. */
const MOST_LIKERS = 500;
const FEWEST_IN_A_BATCH = 50;
const LATELY_MS = 2 * DAY_MS;

export interface Candidate {
  pick: Pick;
  post: VisiblePost;
  counts: Engagement;
}

/** A candidate before its checks, with what its source already knows. */
type Offer = Partial<Candidate> & { pick: Pick };

const pickOf = ({ id, authorId }: PostKey, reason: Pick['reason'], likerId = 0n): Pick => ({
  id,
  authorId,
  reason,
  likerId,
});

/** Postgres can bound its search only for a page that is shorter than the reader's follows, so this reads several. */
async function newestOfHome(context: Context): Promise<PostEdge[]> {
  const edges: PostEdge[] = [];
  for (let page = 0, before = TOP; page < HOME_PAGES; page++) {
    const found = await readFeed(context, { before, oldest: BOTTOM }, HOME_PAGE, {
      withOwn: false,
      withEchoes: true,
    });
    edges.push(...found.edges);
    if (found.edges.length < HOME_PAGE) break;
    before = parsePostCursor(edges.at(-1)?.cursor);
  }
  return edges;
}

/** A page checks each liker again before it names this reason. */
async function likedByFollowed(context: Context, readerId: bigint): Promise<Offer[]> {
  const { platform } = context;
  const reactions = await longRead(context, MOST_LIKERS, async () =>
    latestReactions(platform, {
      userIds: await latestUnmutedIds(platform, readerId, MOST_LIKERS),
      since: new Date(Date.now() - LATELY_MS),
      limit: 2 * FROM_REACTIONS,
    }),
  );
  return reactions.map((reaction) => ({ pick: pickOf(reaction, 'LIKED_BY_FOLLOWED', reaction.userId) }));
}

/** Each post once, with the first reason that fits it. */
export async function gatherCandidates(context: Context, readerId: bigint): Promise<Candidate[]> {
  const [home, liked, popular] = await Promise.all([
    newestOfHome(context),
    likedByFollowed(context, readerId),
    popularPosts(context.platform),
  ]);
  const found = new Map<string, Offer & { post: VisiblePost }>();
  // Of two entries of one post, the older stands. That is the post itself, if it is there.
  for (const { key, node: post } of home)
    if (post.authorId !== readerId) found.set(publicPostId(post), { pick: pickOf(key, 'FOLLOWED'), post });

  const reading = forYouOf(readerId, () => false);
  const addUpTo = async (size: number, offers: Offer[]): Promise<void> => {
    const distinct = new Map(offers.map((offer) => [publicPostId(offer.pick), offer]));
    const waiting = [...distinct].flatMap(([id, offer]) => (found.has(id) ? [] : offer));
    while (waiting.length > 0 && found.size < size) {
      const some = waiting.splice(0, Math.max(size - found.size, FEWEST_IN_A_BATCH));
      const entries = await checkEntries(
        context,
        reading,
        some.map(({ pick, post }) => post ?? pick),
      );
      for (const [at, entry] of entries.entries())
        if (entry && found.size < size)
          found.set(publicPostId(entry.node), { ...(some[at] as Offer), post: entry.node });
    }
  };
  await addUpTo(found.size + FROM_REACTIONS, liked);
  await addUpTo(
    MOST_CANDIDATES,
    popular.map((offer) => ({ pick: pickOf(offer.post, 'POPULAR'), ...offer })),
  );

  const uncounted = [...found.values()].filter(({ counts }) => !counts);
  const counted = await loadEngagement(
    context,
    uncounted.map(({ post }) => post),
  );
  for (const [at, offer] of uncounted.entries()) offer.counts = counted[at];
  return [...found.values()] as Candidate[];
}
