import type { EventKind } from '@fanline/platform';

/** Belongs to the author. The feed consumes it. */
export const postCreated: EventKind<{ post: string }> = { name: 'post-created' };
