import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { blocksTransfer } from './transfer.ts';

export const blocks: Feature = { name: 'blocks', sdl, resolvers, transfers: [blocksTransfer] };
