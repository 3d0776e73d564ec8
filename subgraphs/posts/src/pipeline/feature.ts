import type { Feature } from '@fanline/platform';

/** The one way in which posts are read, for this subgraph's features and for the later subgraphs. */
export const pipeline: Feature = { name: 'pipeline' };
