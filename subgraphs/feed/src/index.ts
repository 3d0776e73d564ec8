import type { Subgraph } from '@fanline/platform';
import { POST_ENTITIES } from '@fanline/posts';
import sdl from '../schema.graphql';
import { explaining } from './explaining/feature.ts';
import { forYou } from './for-you/feature.ts';
import { home } from './home/feature.ts';
import { lists } from './lists/feature.ts';
import { marker } from './marker/feature.ts';
import { notices } from './notices/feature.ts';
import { ranking } from './ranking/feature.ts';
import { routes } from './routes/feature.ts';
import { timelines } from './timelines/feature.ts';

export const feed: Subgraph = {
  name: 'feed',
  sdl,
  features: [timelines, ranking, routes, home, marker, notices, explaining, lists, forYou],
  borrowed: POST_ENTITIES,
};

// What the later subgraph, the commands and the benchmark may use.
export { explainFeed } from './explaining/explain.ts';
export { loadRanker } from './ranking/ranker.ts';
export { fillTimeline } from './timelines/fill.ts';
export { probeTimelines } from './timelines/probe.ts';
export { raiseEpoch } from './timelines/stamp.ts';
export { dropTimelines, pushToTimelines, timelineKey, withTimelines } from './timelines/timeline.ts';
export { measureCosts, planThresholds, readAuthors } from './timelines/tune.ts';
