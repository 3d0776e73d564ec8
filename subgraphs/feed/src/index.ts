import type { Subgraph } from '@fanline/platform';
import sdl from '../schema.graphql';
import { fanOut } from './fan-out.ts';
import { listenersOf } from './notices.ts';
import { loadRanker } from './rank.ts';
import { resolvers } from './resolvers.ts';
import { auditTimelines } from './timeline/audit.ts';
import { backfill } from './timeline/fill.ts';

export const feed: Subgraph = {
  name: 'feed',
  sdl,
  resolvers,
  handlers: [fanOut, backfill],
  jobs: [],
  audits: [auditTimelines],
  async prepare(platform) {
    listenersOf(platform);
    await loadRanker(platform);
  },
};

export { readFeed } from './feed.ts';
export { raiseEpochSql } from './timeline/epoch.ts';
export { fillTimeline } from './timeline/fill.ts';
export { dropTimelines, pushToTimelines, timelineKey } from './timeline/timeline.ts';
export { measureCosts, planThresholds, readAuthors } from './tune.ts';
