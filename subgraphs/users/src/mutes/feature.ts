import type { Feature } from '@fanline/platform';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { mutesTransfer } from './transfer.ts';

export const mutes: Feature = { name: 'mutes', sdl, resolvers, transfers: [mutesTransfer] };
