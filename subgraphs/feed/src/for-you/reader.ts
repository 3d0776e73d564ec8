// What a ranking knows of the account that it is for.
import { ownerOf, type Context } from '@fanline/platform';
import {
  commonestMarkers,
  lastAnswered,
  loadMutedWords,
  loadShownLess,
  newestMarkedBy,
} from '@fanline/posts';
import type { Filter, Overlap } from '@fanline/posts';
import { latestUnmutedIds } from '@fanline/users';
import { loadSeen } from './seen.ts';

export const MOST_FOLLOWED = 500;
const MOST_SHARED_POSTS = 20;
const MOST_SIMILAR = 50;

export interface Reader {
  id: bigint;
  filter: Filter;
  /** The accounts that it has followed last, and has not muted. */
  latestFollowed: bigint[];
  /** The accounts that have most often marked the same posts, whether or not they may count as similar. */
  overlaps: Overlap[];
  /** By author, how many of its latest reactions, reposts and replies were to that author's posts. */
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
  const shared = [...marked.liked].slice(0, MOST_SHARED_POSTS);
  const done = new Set([...marked.all, ...shownLess]);
  return {
    id,
    filter,
    latestFollowed,
    overlaps: shared.length === 0 ? [] : await commonestMarkers(context.platform, id, shared, MOST_SIMILAR),
    engagements: tally([...authorsOf(marked.liked), ...answered]),
    shownLess: tally(authorsOf(shownLess)),
    isDoneWith: (name) => done.has(name) || hasSeen(name),
  };
}
