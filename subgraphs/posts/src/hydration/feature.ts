import type { Feature } from '@fanline/platform';

/** Loads a page's posts with all that the policy, the list's rules and the selected fields need to know of them. */
export const hydration: Feature = { name: 'hydration' };
