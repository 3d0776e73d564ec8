import { DAY_MS, longRead, type Context } from '@fanline/platform';
import {
  BOTTOM,
  checkEntries,
  latestReactions,
  publicPostId,
  TOP,
  type PostKey,
  type VisiblePost,
} from '@fanline/posts';
import { latestFollowedIds } from '@fanline/users';
import { readFeed } from '../home/feed.ts';
import { popularPosts } from './popular.ts';
import { forYouOf, isHeardLiker, type Pick } from './rules.ts';

const MOST_CANDIDATES = 500;
const FROM_HOME = 300;
const FROM_REACTIONS = 100;
/** Whose reactions count: the accounts that the reader has followed last. */
const MOST_LIKERS = 500;
const LATELY_MS = 2 * DAY_MS;

export interface Candidate {
  pick: Pick;
  post: VisiblePost;
}

async function likedByFollowed(context: Context, readerId: bigint): Promise<Pick[]> {
  const { platform } = context;
  const reactions = await longRead(context, MOST_LIKERS, async () =>
    latestReactions(platform, {
      userIds: await latestFollowedIds(platform, readerId, MOST_LIKERS),
      since: new Date(Date.now() - LATELY_MS),
      limit: 2 * FROM_REACTIONS,
    }),
  );
  const areHeard = await Promise.all(reactions.map(({ userId }) => isHeardLiker(context, readerId, userId)));
  return reactions
    .filter((_reaction, at) => areHeard[at])
    .map(({ id, authorId, userId }) => ({ id, authorId, reason: 'LIKED_BY_FOLLOWED', likerId: userId }));
}

/** Each post once, with the first reason that fits it. */
export async function gatherCandidates(context: Context, readerId: bigint): Promise<Candidate[]> {
  const [home, liked, popular] = await Promise.all([
    readFeed(context, { before: TOP, oldest: BOTTOM }, FROM_HOME, { withOwn: false }),
    likedByFollowed(context, readerId),
    popularPosts(context.platform),
  ]);
  const pickOf = ({ id, authorId }: PostKey, reason: Pick['reason']): Pick => ({
    id,
    authorId,
    reason,
    likerId: 0n,
  });
  const found = new Map<string, Candidate>();
  for (const { key, node: post } of home.edges.toReversed())
    if (post.authorId !== readerId) found.set(publicPostId(post), { pick: pickOf(key, 'FOLLOWED'), post });

  const reading = forYouOf(readerId, () => false);
  const addUpTo = async (size: number, picks: Pick[]): Promise<void> => {
    const distinct = new Map(picks.map((pick) => [publicPostId(pick), pick]));
    const waiting = [...distinct].flatMap(([id, pick]) => (found.has(id) ? [] : pick));
    while (waiting.length > 0 && found.size < size) {
      const some = waiting.splice(0, size - found.size);
      for (const [at, entry] of (await checkEntries(context, reading, some)).entries())
        if (entry) found.set(publicPostId(entry.node), { pick: some[at] as Pick, post: entry.node });
    }
  };
  await addUpTo(found.size + FROM_REACTIONS, liked);
  await addUpTo(
    MOST_CANDIDATES,
    popular.map((key) => pickOf(key, 'POPULAR')),
  );
  return [...found.values()];
}
