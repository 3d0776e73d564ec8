import type { Context } from '@fanline/platform';
import { viewerOf } from '../accounts/viewer.ts';
import { isMuted } from '../visibility.ts';
import { findVisibleAccount } from '../visible.ts';
import { FOLLOWING, loadEdge, REQUESTED } from './edge.ts';

export interface RelationshipView {
  id: string;
  following: boolean;
  requested: boolean;
  followedBy: boolean;
  requestedBy: boolean;
  blocking: boolean;
  muting: boolean;
}

export async function relationshipWith(context: Context, otherId: bigint): Promise<RelationshipView | null> {
  const { id } = await viewerOf(context);
  if (id === null) return null;
  const [mine, theirs] = await Promise.all([loadEdge(context, id, otherId), loadEdge(context, otherId, id)]);
  return {
    id: `r${id}_${otherId}`,
    following: mine.state === FOLLOWING,
    requested: mine.state === REQUESTED,
    followedBy: theirs.state === FOLLOWING,
    requestedBy: theirs.state === REQUESTED,
    blocking: mine.blockedAt !== null,
    muting: isMuted(mine, Date.now()),
  };
}

/** Agrees with the `following` list: an account that is hidden from the caller is not in it. */
export async function follows(context: Context, userId: bigint, otherPublicId: string): Promise<boolean> {
  const other = await findVisibleAccount(context, otherPublicId);
  return other !== null && (await loadEdge(context, userId, other.id)).state === FOLLOWING;
}
