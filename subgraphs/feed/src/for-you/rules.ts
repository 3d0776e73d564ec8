// What For you may show. The ranking and each later page decide by these.
import type { Context } from '@fanline/platform';
import {
  isBallot,
  isForEveryone,
  isUnlimited,
  kindsOf,
  loadMarks,
  OWN_MARKS,
  rulesOf,
  type Filter,
  type PostKey,
  type Reading,
  type Rule,
} from '@fanline/posts';
import { canSeeProfile, FOLLOWING, isMuted, loadAccount, loadRelationship } from '@fanline/users';
import { HOME_RULES, homeOf } from '../home/home.ts';

export type Reason = 'FOLLOWED' | 'LIKED_BY_FOLLOWED' | 'LIKED_BY_SIMILAR' | 'POPULAR';

/** A post's place in a scroll. For a post that is in the home feed as a repost, the key is that repost's. */
export interface Pick extends PostKey {
  reason: Reason;
  /** For LIKED_BY_FOLLOWED, the account whose reaction brought it; otherwise 0. */
  likerId: bigint;
}

const BY_ANOTHER: Rule = {
  name: 'by another',
  allows: ({ authorId }, viewer) => authorId !== viewer.id,
};

export const NOT_LIMITED: Rule = {
  name: 'not limited',
  allows: (post) => isUnlimited(post) && !post.repost?.by.limited,
};

/** A ranking knows only the reader's latest marks, so each page asks this of its posts. A vote in a poll says nothing. */
export const NOT_MARKED: Rule = {
  name: 'not marked by the reader',
  needs: [OWN_MARKS],
  allows: (post) => OWN_MARKS.of(post)?.every(({ kind }) => isBallot(kind)) ?? true,
};

/** `isFromHome` tells of an entry's key whether its reason is FOLLOWED. Any other post must be for everyone. */
export function forYouOf(
  readerId: bigint,
  filter: Filter,
  isFromHome: (entry: PostKey) => boolean,
  more: Rule[] = [],
): Reading {
  const { viewer, inSomeSource } = homeOf(readerId);
  const ofItsSource: Rule = {
    name: 'followed or for everyone',
    needs: inSomeSource.needs,
    allows: (post) =>
      isFromHome(post.repost ? { id: post.repost.row.id, authorId: post.repost.by.id } : post)
        ? inSomeSource.allows(post, viewer)
        : isForEveryone(post),
  };
  return {
    viewer,
    rules: [...rulesOf(filter), BY_ANOTHER, NOT_LIMITED, ofItsSource, ...HOME_RULES, ...more],
  };
}

/** Whether the reader follows the account, has not muted it, and would find it among a post's `reactors`. */
async function isHeardLiker(context: Context, readerId: bigint, likerId: bigint): Promise<boolean> {
  const [liker, relationship] = await Promise.all([
    loadAccount(context, likerId),
    loadRelationship(context, readerId, likerId),
  ]);
  const isVisible = liker !== null && canSeeProfile({ id: readerId, isStaff: false }, liker);
  return isVisible && relationship.state === FOLLOWING && !isMuted(relationship, Date.now());
}

/** A public post keeps its place when the reaction that brought it is undone or hidden, and stops telling of that reaction. */
export async function reasonNow(context: Context, readerId: bigint, pick: Pick): Promise<Reason> {
  if (pick.reason !== 'LIKED_BY_FOLLOWED') return pick.reason;
  const [isHeard, marks] = await Promise.all([
    isHeardLiker(context, readerId, pick.likerId),
    loadMarks(context, pick.likerId, pick),
  ]);
  const kinds = kindsOf(context.platform.config).loud;
  return isHeard && marks.some(({ kind }) => kinds.includes(kind)) ? pick.reason : 'POPULAR';
}
