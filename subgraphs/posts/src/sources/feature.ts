import type { Feature } from '@fanline/platform';

/** What a feed is made of: sources with entries newest first, and the reads of the newest posts of some authors, spaces or tags. */
export const sources: Feature = { name: 'sources' };
