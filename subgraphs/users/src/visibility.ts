// Who may see what. The rules are synchronous, so that none can hide a query, and they read only the account's
// row and the viewer's own edge to it.
import type { Standing } from './accounts/account.ts';
import type { Viewer } from './accounts/viewer.ts';
import { FOLLOWING, NONE, type Edge } from './graph/edge.ts';

export const isBlockedEitherWay = (edge: Edge): boolean => edge.blockedAt !== null || edge.blockedBy;

export const isMuted = (edge: Edge, now: number): boolean =>
  edge.mutedAt !== null && (edge.mutedUntil === null || edge.mutedUntil.getTime() > now);

export const isSelfOrStaff = (viewer: Viewer, account: Pick<Standing, 'id'>): boolean =>
  viewer.isStaff || viewer.id === account.id;

export const canSeeProfile = (viewer: Viewer, account: Standing): boolean =>
  !account.deleted && (!account.suspended || isSelfOrStaff(viewer, account));

/** Posts, lists and `follows`. */
export function canSeeContent(viewer: Viewer, account: Standing, edge: Edge): boolean {
  if (!canSeeProfile(viewer, account)) return false;
  if (isSelfOrStaff(viewer, account)) return true;
  return !isBlockedEitherWay(edge) && (!account.isPrivate || edge.state === FOLLOWING);
}

/** A block needs no check, since it ends the follow in the same transaction. */
const feedsReader = (edge: Edge, now: number): boolean => edge.state === FOLLOWING && !isMuted(edge, now);

/** `feedsReader` as a condition on `relationships`, for the reads that choose authors in Postgres. */
export const feedsReaderSql = (now: string): string =>
  `state = ${FOLLOWING} AND (muted_at IS NULL OR muted_until <= ${now})`;

/** The other half of `isInFeed`, for an author already chosen. Staff get no more than anyone else. */
export const isShownInFeed = (readerId: bigint, author: Standing): boolean =>
  !author.deleted && (!author.suspended || author.id === readerId);

export const isInFeed = (author: Standing, edge: Edge, now: number): boolean =>
  isShownInFeed(edge.userId, author) && (author.id === edge.userId || feedsReader(edge, now));

export const isSuggestible = (account: Standing, edge: Edge, now: number): boolean =>
  !account.deleted &&
  !account.suspended &&
  edge.userId !== account.id &&
  edge.state === NONE &&
  !edge.dismissed &&
  !isBlockedEitherWay(edge) &&
  !isMuted(edge, now);
