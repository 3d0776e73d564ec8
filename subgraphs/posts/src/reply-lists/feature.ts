import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

/** The pages of a post's replies and of its thread. */
export const replyLists: Feature = { name: 'reply-lists', sdl, resolvers };
