// Where For you finds posts outside the home feed. A source only offers them, and `candidates.ts` checks each for the reader.
import type { Context } from '@fanline/platform';
import { latestReactions, type Engagement, type PostKey } from '@fanline/posts';
import { latestUnmutedIds } from '@fanline/users';
import { popularPosts } from './popular.ts';
import type { Reason } from './rules.ts';

/** Whose reactions count: the accounts that the reader has followed last. */
export const MOST_LIKERS = 500;
const FROM_REACTIONS = 100;

/** Readers share offers, so none may be changed. */
export interface Offer {
  /** The post's `keyText`. */
  name: string;
  /** Its key, or its row if the source has that. */
  post: PostKey;
  counts?: Engagement;
  likerId?: bigint;
}

export interface Source {
  reason: Reason;
  /** How many candidates it may add. */
  most: number;
  /** Best first, and each post once. */
  offers(context: Context, readerId: bigint): Promise<Offer[]>;
}

/** A page checks each liker again before it names this reason. */
async function likedByFollowed(context: Context, readerId: bigint): Promise<Offer[]> {
  const likerIds = await latestUnmutedIds(context.platform, readerId, MOST_LIKERS);
  const offers = new Map<string, Offer>();
  for (const reaction of await latestReactions(context, likerIds, 2 * FROM_REACTIONS))
    offers.set(reaction.name, { name: reaction.name, post: reaction, likerId: reaction.userId });
  return [...offers.values()];
}

/** A post that several offer takes the reason of the first. */
export const SOURCES: Source[] = [
  { reason: 'LIKED_BY_FOLLOWED', most: FROM_REACTIONS, offers: likedByFollowed },
  { reason: 'POPULAR', most: Infinity, offers: ({ platform }) => popularPosts(platform) },
];
