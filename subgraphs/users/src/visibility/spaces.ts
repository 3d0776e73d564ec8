// Who may see a space, read it and write in it. A rule reads only the space and the viewer's own membership.
import type { MembershipRow, SpaceRow } from '@fanline/platform';
import type { Viewer } from './rules.ts';
import { BANNED, INVITED, JOINED, MODERATOR, OWNER } from './states.ts';

/** What the resolvers of `Space` get, in every subgraph. */
export interface Space extends SpaceRow {
  reading: 'EVERYONE' | 'MEMBERS';
  posting: 'EVERYONE' | 'MEMBERS' | 'MODERATORS';
  joining: 'OPEN' | 'REQUEST' | 'INVITE';
  moderation: 'CLEAR' | 'LIMITED' | 'REMOVED';
}

/** What reads need of a membership. */
export type Membership = Pick<MembershipRow, 'state' | 'role' | 'inHomeFeed'>;

/** A space that has not been deleted, with one account's membership of it. */
export interface Access extends Membership {
  space: Space;
}

export const isModerator = ({ role }: Membership): boolean => role >= MODERATOR;

export const isRemoved = ({ moderation }: Space): boolean => moderation === 'REMOVED';

/** A secret space does not exist for anyone but its members, those invited, and staff. A removed one is left to its owners and staff. */
export function canSeeSpace({ isStaff }: Viewer, { space, state, role }: Access): boolean {
  if (isRemoved(space)) return isStaff || role === OWNER;
  const isSecret = !space.isListed && space.reading === 'MEMBERS' && space.joining === 'INVITE';
  return !isSecret || isStaff || state === JOINED || state === INVITED;
}

export const canReadSpace = (viewer: Viewer, access: Access): boolean =>
  (access.space.reading === 'EVERYONE' || access.state === JOINED || viewer.isStaff) &&
  canSeeSpace(viewer, access);

export function canReplyIn(access: Access): boolean {
  const { space, state } = access;
  const isOpenToThem =
    space.posting === 'EVERYONE' && state !== BANNED && canSeeSpace({ id: null, isStaff: false }, access);
  return !isRemoved(space) && (state === JOINED || isOpenToThem);
}

export const canPostIn = (access: Access): boolean =>
  canReplyIn(access) && (access.space.posting !== 'MODERATORS' || isModerator(access));
