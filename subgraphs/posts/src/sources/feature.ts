import type { Feature } from '@fanline/platform';

/** What a feed is made of: sources with entries newest first, and the reads of some authors' newest posts. */
export const sources: Feature = { name: 'sources' };
