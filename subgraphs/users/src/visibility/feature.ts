import type { Feature } from '@fanline/platform';

/** Who may see whom. It is only rules, which every later feature applies. */
export const visibility: Feature = { name: 'visibility' };
