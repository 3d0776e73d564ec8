import type { Feature } from '@fanline/platform';
import { auditPostCounts } from './audit.ts';
import { CREATE_IMPORTED_ENTRIES } from './bulk.ts';
import { erasePosts } from './erase.ts';
import { postCreated, postDeleted, postModerated, postReleased, postUpdated } from './events.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

/** The limits on requests and operations are made for posts of up to this many characters. */
const USUAL_LENGTH = 2048;

/** The posts themselves, and the reads of one post or one account's. Writing them needs the features that follow. */
export const posts: Feature = {
  name: 'posts',
  sdl,
  resolvers,
  models: { Post: '../policy/seeing.ts#VisiblePost', PostEdge: '../pipeline/read.ts#PostEdge' },
  prices: { 'Query.nodes': { forEachOf: 'ids' }, 'Query.postByClientId': 10 },
  longText: ({ MAX_POST_LENGTH }) =>
    MAX_POST_LENGTH > USUAL_LENGTH
      ? { type: 'Post', topic: 'post', extraLength: MAX_POST_LENGTH - USUAL_LENGTH }
      : undefined,
  sameForAll: [
    'Node.id',
    ...['id', 'author', 'text', 'media', 'createdAt', 'editedAt', 'kind', 'data', 'labels', 'serverData'].map(
      (field) => `Post.${field}`,
    ),
  ],
  tables: { posts: { owner: 'author_id' }, post_counts: { owner: 'user_id' } },
  events: [postCreated, postUpdated, postDeleted, postModerated, postReleased],
  audits: [auditPostCounts],
  erasure: [erasePosts],
  beforeImportStarts: (session) => session.run(CREATE_IMPORTED_ENTRIES),
};
