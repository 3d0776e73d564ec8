// Who may see whom. A rule reads only the account and the viewer's own relationship with it. Rules are synchronous,
// so that none can hide a query.
import type { Relationship, User } from '@fanline/platform';
import { FOLLOWING, NONE } from './states.ts';

/** What the rules read of an account. */
type Standing = Pick<User, 'id' | 'isPrivate' | 'suspended' | 'deleted'>;

/** Whom the rules decide for. `id` is null for a caller with no account. */
export interface Viewer {
  id: bigint | null;
  isStaff: boolean;
}

export const isBlockedEitherWay = ({ blockedAt, blockedBy }: Relationship): boolean =>
  blockedAt !== null || blockedBy;

export const isMuted = ({ mutedAt, mutedUntil }: Relationship, now: number): boolean =>
  mutedAt !== null && (mutedUntil === null || mutedUntil.getTime() > now);

export const isSelfOrStaff = (viewer: Viewer, account: Standing): boolean =>
  viewer.isStaff || viewer.id === account.id;

export const canSeeProfile = (viewer: Viewer, account: Standing): boolean =>
  !account.deleted && (!account.suspended || isSelfOrStaff(viewer, account));

/** An account's content is its posts, its lists and whom it follows. */
export function canSeeContent(viewer: Viewer, account: Standing, relationship: Relationship): boolean {
  if (!canSeeProfile(viewer, account)) return false;
  if (isSelfOrStaff(viewer, account)) return true;
  return !isBlockedEitherWay(relationship) && (!account.isPrivate || relationship.state === FOLLOWING);
}

export const isSuggestible = (account: Standing, relationship: Relationship, now: number): boolean =>
  !account.deleted &&
  !account.suspended &&
  relationship.userId !== account.id &&
  relationship.state === NONE &&
  !relationship.dismissed &&
  !isBlockedEitherWay(relationship) &&
  !isMuted(relationship, now);
