// Similar accounts are those that have marked the same posts as the reader. One bounded statement finds them for
// each ranking, so there is no batch to wait for.
import type { Context } from '@fanline/platform';
import { latestReactions } from '@fanline/posts';
import { isBlockedEitherWay, isMuted, loadAccount, loadStandings } from '@fanline/users';
import type { Offer } from './offer.ts';
import type { Reader } from './reader.ts';
import { halved } from './settings.ts';

/** An account that reacts to only one post gives it no more than if it had reacted to this many. */
const LEAST_ACTIVITY = 10;

interface SimilarOffer extends Offer {
  points: number;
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
    if (!sum) sums.set(name, (sum = { name, post, points: 0, lastId: 0n }));
    // An account's reactions come together, and its several kinds on one post count once.
    if (sum.lastId === userId) continue;
    sum.lastId = userId;
    const reacted = Math.max(LEAST_ACTIVITY, Number(activity.get(userId)));
    sum.points += Math.sqrt(Number(overlaps.get(userId)) / reacted) * halved(config, now - sinceMs);
  }
  return [...sums.values()].filter(({ points }) => points > 0).toSorted((a, b) => b.points - a.points);
}
