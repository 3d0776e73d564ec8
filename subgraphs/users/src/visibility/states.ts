// The values of `state` in a relationship. They are stored, so they are a data format.
export { NONE } from '@fanline/platform';
export const REQUESTED = 1;
export const FOLLOWING = 2;
