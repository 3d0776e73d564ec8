import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

/** Tells a screen what the policy lets the caller do with a post, and what its author has chosen about that. */
export const abilities: Feature = { name: 'abilities', sdl, resolvers, sameForAll: ['Post.isQuotable'] };
