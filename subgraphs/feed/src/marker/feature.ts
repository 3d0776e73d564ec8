import type { Feature } from '@fanline/platform';
import { eraseMarker } from './marker.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { markersTransfer } from './transfer.ts';

export const marker: Feature = {
  name: 'marker',
  sdl,
  resolvers,
  tables: { feed_markers: { owner: 'user_id' } },
  erasure: [eraseMarker],
  transfers: [markersTransfer],
};
