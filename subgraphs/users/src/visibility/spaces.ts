// Who may see a space, read it and write in it. A rule reads only the space and the viewer's own membership.
import type { MembershipRow, SpaceRow } from '@fanline/platform';
import type { Viewer } from './rules.ts';
import { BANNED, INVITED, JOINED, MODERATOR } from './states.ts';

/** What the resolvers of `Space` get, in every subgraph. */
export interface Space extends SpaceRow {
  reading: 'EVERYONE' | 'MEMBERS';
  posting: 'EVERYONE' | 'MEMBERS' | 'MODERATORS';
  joining: 'OPEN' | 'REQUEST' | 'INVITE';
}

/** What reads need of a membership. */
export type Membership = Pick<MembershipRow, 'state' | 'role' | 'inHomeFeed'>;

/** A space that has not been deleted, with one account's membership of it. */
export interface Access extends Membership {
  space: Space;
}

export const isModerator = ({ role }: Membership): boolean => role >= MODERATOR;

/** A secret space does not exist for anyone but its members, those invited, and staff. */
export function canSeeSpace({ isStaff }: Viewer, { space, state }: Access): boolean {
  const isSecret = !space.isListed && space.reading === 'MEMBERS' && space.joining === 'INVITE';
  return !isSecret || isStaff || state === JOINED || state === INVITED;
}

export const canReadSpace = ({ isStaff }: Viewer, { space, state }: Access): boolean =>
  space.reading === 'EVERYONE' || state === JOINED || isStaff;

export const canReplyIn = ({ space, state }: Access): boolean =>
  state === JOINED || (space.posting === 'EVERYONE' && state !== BANNED);

export const canPostIn = (access: Access): boolean =>
  access.space.posting === 'MODERATORS' ? isModerator(access) : canReplyIn(access);
