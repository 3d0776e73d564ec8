// Where For you finds posts outside the home feed. A source only offers them, and `candidates.ts` checks each for the reader.
import type { Context } from '@fanline/platform';
import { latestReactions } from '@fanline/posts';
import type { Offer } from './offer.ts';
import { popularPosts } from './popular.ts';
import type { Reason } from './rules.ts';

const FROM_REACTIONS = 100;

/** What the sources know of the account that they find posts for. */
export interface Reader {
  id: bigint;
  /** The accounts that it has followed last, and has not muted. */
  latestFollowed: bigint[];
}

export interface Source {
  reason: Reason;
  /** How many candidates it may add. */
  most: number;
  /** Best first, and each post once. */
  offers(context: Context, reader: Reader): Promise<Offer[]>;
}

/** A page checks each liker again before it names this reason. */
async function likedByFollowed(context: Context, { latestFollowed }: Reader): Promise<Offer[]> {
  context.budget.spendProbes('lists', latestFollowed.length);
  const offers = new Map<string, Offer>();
  for (const reaction of await latestReactions(context, latestFollowed, 2 * FROM_REACTIONS))
    offers.set(reaction.name, { name: reaction.name, post: reaction, likerId: reaction.userId });
  return [...offers.values()];
}

/** A post that several offer takes the reason of the first. */
export const SOURCES: Source[] = [
  { reason: 'LIKED_BY_FOLLOWED', most: FROM_REACTIONS, offers: likedByFollowed },
  { reason: 'POPULAR', most: Infinity, offers: ({ platform }) => popularPosts(platform) },
];
