import type { Feature } from '@fanline/platform';
import { auditPostCounts } from './audit.ts';
import { erasePosts } from './erase.ts';
import { postCreated } from './events.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';
import { postsTransfer } from './transfer.ts';

export const posts: Feature = {
  name: 'posts',
  sdl,
  resolvers,
  models: { Post: '../visibility/rules.ts#VisiblePost' },
  prices: { 'Query.nodes': { forEachOf: 'ids' } },
  sameForAll: [
    'Node.id',
    'Post.id',
    'Post.author',
    'Post.text',
    'Post.media',
    'Post.createdAt',
    'Post.editedAt',
    'User.postCount',
  ],
  tables: { posts: { owner: 'author_id' }, post_counts: { owner: 'user_id' } },
  events: [postCreated],
  audits: [auditPostCounts],
  erasure: [erasePosts],
  transfers: [postsTransfer],
};
