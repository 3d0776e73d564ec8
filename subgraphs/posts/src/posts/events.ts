import type { EventKind } from '@fanline/platform';

/** It is stored under the author's id. */
export const postCreated: EventKind<{ post: string }> = {
  name: 'post.created',
  lane: 'posts',
  olderNames: ['post-created'],
};
