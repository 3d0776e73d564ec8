import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { reactionsTransfer } from './transfer.ts';

export const reactions: Feature = { name: 'reactions', sdl, resolvers, transfers: [reactionsTransfer] };
