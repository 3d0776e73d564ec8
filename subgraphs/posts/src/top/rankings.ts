// The two sorts of list that have the order TOP: a space's posts, and a post's replies. Each has a table of scores beside its
// index, with the same key, so that the best of any number of posts are one range of rows. A post with the score 0 has no row.
import { ID_TIME_SHIFT, type Association } from '@fanline/platform';
import { isNewer, type PostKey } from '../hydration/key.ts';
import type { ShownRow } from '../hydration/post.ts';
import { PLACEMENTS, placementsSql } from '../placements/association.ts';
import { isListedIn } from '../policy/placement.ts';
import type { PostChange } from '../posts/events.ts';
import { linksSql, REPLIES } from '../replies/associations.ts';

/** The part of an event that says which lists its post is in. */
export type InLists = Pick<PostChange, 'post' | 'spaces' | 'parent'>;

export interface Ranking {
  /** It names the audit's findings. */
  name: string;
  table: string;
  /** Its targets are the lists, and its actors are their posts. */
  association: Association;
  /** The association's forward table, from a table with the columns of `posts`. */
  linksSql(posts: string): string;
  /** The keys of the lists in which a post may have a score. */
  listsIn(data: InLists): string[];
  /** Whether a post that is not deleted is still in that list. */
  isListed(post: ShownRow, list: string): boolean;
  /** The list's order by time, in SQL over the index and over the scores, and as a function. */
  byTime: { index: string[]; scores: string[]; isNewer(a: PostKey, b: PostKey): boolean };
}

export const TOP_IN_SPACES: Ranking = {
  name: 'score',
  table: 'space_scores',
  association: PLACEMENTS,
  linksSql: placementsSql,
  listsIn: ({ spaces }) => (spaces ? spaces.split(',') : []),
  isListed: (post, space) => isListedIn(post, BigInt(space)),
  byTime: { index: ['post_id', 'author_id'], scores: ['post_id', 'author_id'], isNewer },
};

export const TOP_REPLIES: Ranking = {
  name: 'reply-score',
  table: 'reply_scores',
  association: REPLIES,
  linksSql,
  listsIn: ({ parent }) => (parent ? [parent] : []),
  isListed: () => true,
  // As in every association, the replies of one millisecond go by their authors.
  byTime: {
    index: ['since', 'replier_id', 'reply_id'],
    scores: [`reply_id >> ${ID_TIME_SHIFT}`, 'replier_id', 'reply_id'],
    isNewer: (a, b) =>
      ((a.id >> ID_TIME_SHIFT) - (b.id >> ID_TIME_SHIFT) || a.authorId - b.authorId || a.id - b.id) > 0n,
  },
};

export const RANKINGS = [TOP_IN_SPACES, TOP_REPLIES];
