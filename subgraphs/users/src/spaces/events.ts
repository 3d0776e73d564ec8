import type { EventKind, LinkChange } from '@fanline/platform';

/** Who has made a change: the id of their account, and `staffOf` if they have acted as staff. */
export type ChangedBy = { by?: string; staff?: string };

/** These are stored under the space's id. */
export type SpaceChange = ChangedBy & { version: number };

export const spaceCreated: EventKind<SpaceChange> = { name: 'space.created', lane: 'graph' };
/** One of its fields has changed, or which posts are pinned in it. */
export const spaceUpdated: EventKind<SpaceChange> = { name: 'space.updated', lane: 'graph' };
export const spaceDeleted: EventKind<SpaceChange> = { name: 'space.deleted', lane: 'graph' };

/** These are stored under the member's id, and `other` is the space. */
export type MembershipChange = LinkChange & ChangedBy & { role: number };

export const membershipRequested: EventKind<MembershipChange> = {
  name: 'membership.requested',
  lane: 'graph',
};
export const membershipInvited: EventKind<MembershipChange> = { name: 'membership.invited', lane: 'graph' };
export const membershipStarted: EventKind<MembershipChange> = { name: 'membership.started', lane: 'graph' };
/** The state is as before, and the role or `inHomeFeed` is new. */
export const membershipUpdated: EventKind<MembershipChange> = { name: 'membership.updated', lane: 'graph' };
export const membershipBanned: EventKind<MembershipChange> = { name: 'membership.banned', lane: 'graph' };
/** A membership, a request, an invitation or a ban is over. */
export const membershipEnded: EventKind<MembershipChange> = { name: 'membership.ended', lane: 'graph' };

/** By the new state. */
export const MEMBERSHIP_EVENTS = [
  membershipEnded,
  membershipRequested,
  membershipStarted,
  membershipInvited,
  membershipBanned,
];
