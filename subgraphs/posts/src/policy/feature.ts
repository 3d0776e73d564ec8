import type { Feature } from '@fanline/platform';

/** Who may see a post, and who may do what with it. It reads only hydrated facts, and gives the rule that refuses. */
export const policy: Feature = { name: 'policy' };
