// What a ranking knows of the account that it is for.
import { ownerOf, type Context } from '@fanline/platform';
import { lastAnswered, loadMutedWords, loadShownLess, newestMarkedBy } from '@fanline/posts';
import type { Filter } from '@fanline/posts';
import { latestUnmutedIds } from '@fanline/users';
import { loadSeen } from './seen.ts';

export const MOST_FOLLOWED = 500;

export interface Reader {
  id: bigint;
  filter: Filter;
  /** The accounts that it has followed last, and has not muted. */
  latestFollowed: bigint[];
  /** The `keyText` of the newest posts that it has reposted or reacted to, newest first. Quiet reactions do not count. */
  liked: string[];
  /** By author, how many of those posts are the author's, and how many of its latest replies answer them. */
  engagements: Map<bigint, number>;
  /** By author, of how many posts it has asked to see less. */
  shownLess: Map<bigint, number>;
  /** Tells of a post's `keyText` whether the reader has seen it, lately marked it, or asked to see less of it. */
  isDoneWith: (name: string) => boolean;
}

const authorsOf = (names: Set<string>): bigint[] => Array.from(names, ownerOf);

function tally(ids: bigint[]): Map<bigint, number> {
  const counts = new Map<bigint, number>();
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  return counts;
}

export async function loadReader(context: Context, id: bigint, filter: Filter): Promise<Reader> {
  const [latestFollowed, marked, answered, shownLess, hasSeen] = await Promise.all([
    latestUnmutedIds(context.platform, id, MOST_FOLLOWED),
    newestMarkedBy(context.platform, id),
    lastAnswered(context.platform, id),
    loadShownLess(context, id),
    loadSeen(context, id),
    // The rules will need these, and here they share a round trip.
    loadMutedWords(context, id),
  ]);
  const done = new Set([...marked.all, ...shownLess]);
  return {
    id,
    filter,
    latestFollowed,
    liked: [...marked.liked],
    engagements: tally([...authorsOf(marked.liked), ...answered]),
    shownLess: tally(authorsOf(shownLess)),
    isDoneWith: (name) => done.has(name) || hasSeen(name),
  };
}
