// What a ranking knows of the account that it is for.
import type { Context } from '@fanline/platform';
import { keyInText, lastAnswered, latestOwnMarks, loadMutedWords, loadShownLess } from '@fanline/posts';
import type { Filter, Reaction } from '@fanline/posts';
import { latestUnmutedIds } from '@fanline/users';
import { loadSeen } from './seen.ts';

export const MOST_FOLLOWED = 500;

export interface Reader {
  id: bigint;
  filter: Filter;
  /** The accounts that it has followed last, and has not muted. */
  latestFollowed: bigint[];
  /** Its own reactions and reposts, latest first. */
  marks: Reaction[];
  /** By author, how many of those and of its latest replies were to that author's posts. */
  engagements: Map<bigint, number>;
  /** By author, of how many posts it has asked to see less. */
  shownLess: Map<bigint, number>;
  /** Tells of a post's `keyText` whether the reader has seen it, lately marked it, or asked to see less of it. */
  isDoneWith: (name: string) => boolean;
}

function tally(ids: bigint[]): Map<bigint, number> {
  const counts = new Map<bigint, number>();
  for (const id of ids) counts.set(id, (counts.get(id) ?? 0) + 1);
  return counts;
}

export async function loadReader(context: Context, id: bigint, filter: Filter): Promise<Reader> {
  const [latestFollowed, marks, answered, shownLess, hasSeen] = await Promise.all([
    latestUnmutedIds(context.platform, id, MOST_FOLLOWED),
    latestOwnMarks(context, id),
    lastAnswered(context, id),
    loadShownLess(context, id),
    loadSeen(context, id),
    // The rules will need these, and here they share a round trip.
    loadMutedWords(context, id),
  ]);
  const marked = new Set(marks.map(({ name }) => name));
  return {
    id,
    filter,
    latestFollowed,
    marks,
    engagements: tally([...marks.map(({ authorId }) => authorId), ...answered]),
    shownLess: tally(Array.from(shownLess, (name) => keyInText(name).authorId)),
    isDoneWith: (name) => marked.has(name) || shownLess.has(name) || hasSeen(name),
  };
}
