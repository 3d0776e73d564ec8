import type { Feature } from '@fanline/platform';
import { eraseMutedThreads } from './mutes.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { mutedThreadsTransfer } from './transfer.ts';

/** Only the inbox heeds these. They are here so that `Post.isThreadMuted` is read with the rest of a page. */
export const mutedThreads: Feature = {
  name: 'muted-threads',
  sdl,
  resolvers,
  tables: { muted_threads: { owner: 'user_id' } },
  erasure: [eraseMutedThreads],
  transfers: [mutedThreadsTransfer],
};
