// Similar accounts are those that have marked the same posts as the reader. One bounded statement finds them for
// each ranking, so there is no batch to wait for.
import type { Context } from '@fanline/platform';
import { latestReactions } from '@fanline/posts';
import { isBlockedEitherWay, isMuted, loadAccount, loadStandings } from '@fanline/users';
import type { Offer } from './offer.ts';
import type { Reader } from './reader.ts';
import { halved } from './settings.ts';

export interface SimilarOffer extends Offer {
  /** Above 0, and 1 for the best. */
  similarity: number;
}

/** By similar account, how many posts it shares with the reader. None is private or limited, or kept from the reader by a block or a mute. */
async function similarTo(context: Context, { id: readerId, overlaps }: Reader): Promise<Map<bigint, number>> {
  const ids = overlaps.map(({ userId }) => userId);
  const [accounts, standings] = await Promise.all([
    loadAccount.many(context, ids),
    loadStandings(context, readerId, ids),
  ]);
  const now = Date.now();
  const isHeard = standings.map((standing) => !isBlockedEitherWay(standing) && !isMuted(standing, now));
  const kept = overlaps.filter(
    (_it, at) => isHeard[at] && !accounts[at]?.isPrivate && !accounts[at]?.limited,
  );
  return new Map(kept.map(({ userId, posts }) => [userId, posts]));
}

/** What similar public accounts have lately reacted to, best first. An account that reacts to much counts less for each post. */
export async function likedBySimilar(context: Context, reader: Reader): Promise<SimilarOffer[]> {
  if (reader.overlaps.length === 0) return [];
  const overlaps = await similarTo(context, reader);
  const reactions = await latestReactions(context, [...overlaps.keys()]);
  const activity = new Map<bigint, number>();
  for (const { userId } of reactions) activity.set(userId, (activity.get(userId) ?? 0) + 1);

  const [{ config }, now] = [context.platform, Date.now()];
  const sums = new Map<string, SimilarOffer & { lastId: bigint }>();
  for (const post of reactions) {
    const { name, userId, sinceMs } = post;
    let sum = sums.get(name);
    if (!sum) sums.set(name, (sum = { name, post, similarity: 0, lastId: 0n }));
    // An account's reactions come together, and its several kinds on one post count once.
    if (sum.lastId === userId) continue;
    sum.lastId = userId;
    sum.similarity +=
      (Number(overlaps.get(userId)) / Math.sqrt(Number(activity.get(userId)))) *
      halved(config, now - sinceMs);
  }
  const offers = [...sums.values()]
    .filter(
      ({ name, post, similarity }) =>
        similarity > 0 && post.authorId !== reader.id && !reader.isDoneWith(name),
    )
    .toSorted((a, b) => b.similarity - a.similarity);
  const best = offers[0]?.similarity ?? 1;
  for (const offer of offers) offer.similarity /= best;
  return offers;
}
