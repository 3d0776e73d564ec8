// These numbers are stored, so they are a data format.

// The values of `state` in a relationship.
export { NONE } from '@fanline/platform';
export const REQUESTED = 1;
export const FOLLOWING = 2;

/** The values of `state` in a membership, which shares the first two with a relationship. */
export const MEMBERSHIP_STATES = ['NONE', 'REQUESTED', 'MEMBER', 'INVITED', 'BANNED'] as const;
export const [JOINED, INVITED, BANNED] = [2, 3, 4];

/** The values of its `role`, lowest first. Only a member has one. */
export const ROLES = [null, 'MEMBER', 'MODERATOR', 'OWNER'] as const;
export const [NO_ROLE, MEMBER, MODERATOR, OWNER] = [0, 1, 2, 3];
