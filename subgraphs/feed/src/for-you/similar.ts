// Similar accounts are those that have marked the same posts as the reader. Every list that this goes through is a shared row,
// so it needs no batch, and follows each new reaction and each import.
import type { Context } from '@fanline/platform';
import { checkEntries, latestMarkers, latestReactions, ofPost } from '@fanline/posts';
import { isBlockedEitherWay, isMuted, loadAccount, loadStandings } from '@fanline/users';
import type { Offer } from './offer.ts';
import type { Reader } from './reader.ts';
import { DISCOVERABLE } from './rules.ts';
import { halved } from './settings.ts';

const MOST_SHARED_POSTS = 20;
const MOST_SIMILAR = 50;

export interface SimilarOffer extends Offer {
  /** Above 0, and 1 for the best. */
  similarity: number;
}

/** By account, how many of the reader's latest posts it has marked too. Only posts that anyone may discover link two accounts. */
async function overlapsWith(context: Context, { id: readerId, marks }: Reader): Promise<Map<bigint, number>> {
  const latest = [...new Map(marks.map((mark) => [mark.name, mark])).values()].slice(0, MOST_SHARED_POSTS);
  const entries = await checkEntries(context, DISCOVERABLE, latest);
  const names = entries.flatMap((entry) => (entry ? ofPost(entry.node) : []));
  const overlaps = new Map<bigint, number>();
  for (const markers of await latestMarkers(context, names))
    for (const id of markers?.userIds ?? []) overlaps.set(id, (overlaps.get(id) ?? 0) + 1);
  overlaps.delete(readerId);
  return overlaps;
}

/** The accounts that overlap most, without private and limited ones, and those that a block or a mute keeps from the reader. */
async function mostSimilar(
  context: Context,
  readerId: bigint,
  overlaps: Map<bigint, number>,
): Promise<bigint[]> {
  const ids = [...overlaps]
    .toSorted((a, b) => b[1] - a[1])
    .slice(0, MOST_SIMILAR)
    .map(([id]) => id);
  const [accounts, standings] = await Promise.all([
    loadAccount.many(context, ids),
    loadStandings(context, readerId, ids),
  ]);
  const now = Date.now();
  const isHeard = standings.map((standing) => !isBlockedEitherWay(standing) && !isMuted(standing, now));
  return ids.filter((_id, at) => isHeard[at] && !accounts[at]?.isPrivate && !accounts[at]?.limited);
}

/** What similar public accounts have lately reacted to, best first. An account that reacts to much counts less for each post. */
export async function likedBySimilar(context: Context, reader: Reader): Promise<SimilarOffer[]> {
  if (reader.marks.length === 0) return [];
  const overlaps = await overlapsWith(context, reader);
  const reactions = await latestReactions(context, await mostSimilar(context, reader.id, overlaps));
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
