import type { Subgraph } from '@fanline/platform';
import sdl from '../schema.graphql';
import { auditPostCounts } from './audit.ts';
import { erasePosts } from './erase.ts';
import { resolvers } from './resolvers.ts';

export const posts: Subgraph = {
  name: 'posts',
  sdl,
  resolvers,
  handlers: [erasePosts],
  jobs: [],
  audits: [auditPostCounts],
};

export { checkClientId, checkContent } from './content.ts';
export { postCreated } from './events.ts';
export {
  BOTTOM,
  isNewer,
  parsePostCursor,
  parsePostId,
  postCursor,
  publicPostId,
  TOP,
  type PostKey,
} from './key.ts';
export { toPostEdge, type PostEdge } from './list.ts';
export { narrow, newestKeys, newestPosts, type Range } from './newest.ts';
export { loadPost, postFields, type Post } from './post.ts';
export { bulkPosts, POSTS_EXPORT } from './bulk.ts';
