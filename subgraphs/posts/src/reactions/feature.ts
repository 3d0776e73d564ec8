import type { Feature } from '@fanline/platform';
import { auditExclusive } from './exclusive.ts';
import { auditOverlaps, countAllOverlaps, countOverlaps } from './overlaps.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';
import { reactionsTransfer } from './transfer.ts';
import { auditKinds, reactionsInstalled, respellAll } from './upkeep.ts';

export const reactions: Feature = {
  name: 'reactions',
  settings,
  sdl,
  resolvers,
  sameForAll: ['Post.reactionCounts', 'ReactionCount.kind', 'ReactionCount.count'],
  events: [reactionsInstalled],
  subscribers: [respellAll, countOverlaps, countAllOverlaps],
  audits: [auditKinds, auditExclusive, auditOverlaps],
  transfers: [reactionsTransfer],
};
