import type { Feature } from '@fanline/platform';
import { CREATE_IMPORTED_PLACEMENTS } from './bulk-placing.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { settings } from './settings.ts';
import { postsTransfer } from './transfer.ts';

/** Creating, changing, deleting and importing posts, with all that the features before it add to one. */
export const writing: Feature = {
  name: 'writing',
  settings,
  sdl,
  resolvers,
  models: { Attachment: '../hydration/parts.ts#Attachment' },
  sameForAll: [
    'Post.attachments',
    'Post.expiresAt',
    ...['mediaId', 'url', 'type', 'width', 'height', 'alt'].map((field) => `Attachment.${field}`),
  ],
  transfers: [postsTransfer],
  beforeImportStarts: (session) => session.run(CREATE_IMPORTED_PLACEMENTS),
};
