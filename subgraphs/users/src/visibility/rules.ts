// Who may see whom. A rule reads only the account and the viewer's own relationship with it. Rules are synchronous,
// so that none can hide a query.
import type { Relationship, User } from '@fanline/platform';
import { FOLLOWING, NONE } from './states.ts';

/** What the rules read of an account. */
type AccountState = Pick<User, 'id' | 'isPrivate' | 'suspended' | 'limited' | 'deleted'>;

/** What reads need of a relationship: how one account stands to another now. Many others may share one such object. */
export type Standing = Omit<
  Relationship,
  'otherId' | 'since' | 'version' | 'askedAtOpening' | 'wasCloseFriend'
>;

/** Whom the rules decide for. `id` is null for a caller with no account. */
export interface Viewer {
  id: bigint | null;
  isStaff: boolean;
}

export const isBlockedEitherWay = ({ blockedAt, blockedBy }: Standing): boolean =>
  blockedAt !== null || blockedBy;

export const isMuted = ({ mutedAt, mutedUntil }: Standing, now: number): boolean =>
  mutedAt !== null && (mutedUntil === null || mutedUntil.getTime() > now);

export const isSelfOrStaff = (viewer: Viewer, account: AccountState): boolean =>
  viewer.isStaff || viewer.id === account.id;

export const canSeeProfile = (viewer: Viewer, account: AccountState): boolean =>
  !account.deleted && (!account.suspended || isSelfOrStaff(viewer, account));

/** An account's content is its posts, its lists and whom it follows. */
export function canSeeContent(viewer: Viewer, account: AccountState, relationship: Standing): boolean {
  if (!canSeeProfile(viewer, account)) return false;
  if (isSelfOrStaff(viewer, account)) return true;
  return !isBlockedEitherWay(relationship) && (!account.isPrivate || relationship.state === FOLLOWING);
}

/** Whether a search may give an account whose profile the viewer can see. */
export const canFind = (viewer: Viewer, account: AccountState): boolean =>
  !account.limited || isSelfOrStaff(viewer, account);

export const isSuggestible = (account: AccountState, relationship: Standing, now: number): boolean =>
  !account.deleted &&
  !account.suspended &&
  !account.limited &&
  relationship.userId !== account.id &&
  relationship.state === NONE &&
  !relationship.dismissed &&
  !isBlockedEitherWay(relationship) &&
  !isMuted(relationship, now);
