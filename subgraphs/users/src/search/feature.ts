import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

export const search: Feature = { name: 'search', sdl, resolvers };
