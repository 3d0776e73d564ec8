import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

/** A space's own feed, in its three orders. */
export const spaceFeeds: Feature = { name: 'space-feeds', sdl, resolvers };
