import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { repostsTransfer } from './transfer.ts';

export const reposts: Feature = { name: 'reposts', sdl, resolvers, transfers: [repostsTransfer] };
