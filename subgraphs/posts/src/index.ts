import type { Subgraph } from '@fanline/platform';
import { ACCOUNT_ENTITIES } from '@fanline/users';
import sdl from '../schema.graphql';
import { pipeline } from './pipeline/feature.ts';
import { posts as plainPosts } from './posts/feature.ts';
import { visibility } from './visibility/feature.ts';

export const posts: Subgraph = {
  name: 'posts',
  sdl,
  features: [visibility, pipeline, plainPosts],
  borrowed: ACCOUNT_ENTITIES,
};

// What the later subgraphs and the commands may use.
export {
  BOTTOM,
  isNewer,
  parsePostCursor,
  parsePostId,
  postCursor,
  publicPostId,
  TOP,
  type PostKey,
} from './pipeline/key.ts';
export { candidatesOfTags } from './pipeline/cache.ts';
export type { Candidate } from './pipeline/load.ts';
export {
  narrow,
  narrowSql,
  newestKeys,
  newestKeysSql,
  newestPosts,
  newestTagsSql,
  rangeValues,
  type Range,
} from './pipeline/newest.ts';
export {
  checkPost,
  findPost,
  readPosts,
  toPostPage,
  type FoundPosts,
  type PostEdge,
  type Reading,
} from './pipeline/read.ts';
export { POST_ENTITIES } from './posts/entities.ts';
export { postCreated } from './posts/events.ts';
export type { Rule, VisiblePost } from './visibility/rules.ts';
