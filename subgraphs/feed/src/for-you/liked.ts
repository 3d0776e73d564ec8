import type { Context } from '@fanline/platform';
import { latestReactions } from '@fanline/posts';
import type { Offer } from './offer.ts';
import type { Reader } from './reader.ts';

const MOST_REACTIONS = 200;

/** What followed accounts have reacted to, latest first. A page checks each liker again before it names this reason. */
export async function likedByFollowed(context: Context, { latestFollowed }: Reader): Promise<Offer[]> {
  context.budget.spendProbes('lists', latestFollowed.length);
  const all = await latestReactions(context, latestFollowed);
  // Sorting the bare times first leaves few reactions to sort.
  const oldestMs = new Float64Array(all.map(({ sinceMs }) => sinceMs)).toSorted().at(-MOST_REACTIONS) ?? 0;
  const latest = all.filter(({ sinceMs }) => sinceMs >= oldestMs).toSorted((a, b) => b.sinceMs - a.sinceMs);
  const offers = new Map<string, Offer>();
  for (const post of latest.slice(0, MOST_REACTIONS))
    offers.set(post.name, { name: post.name, post, likerId: post.userId });
  return [...offers.values()];
}
