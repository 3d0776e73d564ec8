import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

/** A quote is two columns of the quoting post. It has no index, since nothing lists or counts a post's quotes. */
export const quotes: Feature = { name: 'quotes', sdl, resolvers, sameForAll: ['Post.isQuote'] };
