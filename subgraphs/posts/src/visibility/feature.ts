import type { Feature } from '@fanline/platform';

/** Who may see which post. It is only rules, which the pipeline applies. */
export const visibility: Feature = { name: 'visibility' };
