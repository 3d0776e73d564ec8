import type { Feature } from '@fanline/platform';

/** Finds the mentions and other marked words in a post's text. It needs no store, so the policy can use it. */
export const text: Feature = { name: 'text' };
