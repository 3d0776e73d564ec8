import type { EventKind } from '@fanline/platform';

/** It belongs to the author. */
export const postCreated: EventKind<{ post: string }> = {
  name: 'post.created',
  lane: 'posts',
  olderNames: ['post-created'],
};
