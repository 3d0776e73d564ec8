import type { EventKind, LinkChange } from '@fanline/platform';

// These are stored under the id of the account that marks.
export const reactionAdded: EventKind<LinkChange> = { name: 'reaction.added', lane: 'graph' };
export const reactionRemoved: EventKind<LinkChange> = { name: 'reaction.removed', lane: 'graph' };
export const voteAdded: EventKind<LinkChange> = { name: 'vote.added', lane: 'graph' };
export const voteRemoved: EventKind<LinkChange> = { name: 'vote.removed', lane: 'graph' };

/** An import has changed the reactions of an account that has given the post `other` several kinds. */
export const reactionsImported: EventKind<{ other: string }> = { name: 'reactions.imported', lane: 'sweep' };

/** `post` is the id of the repost's row among the account's posts. */
export type RepostChange = LinkChange & { post: string };

export const repostCreated: EventKind<RepostChange> = { name: 'repost.created', lane: 'posts' };
export const repostDeleted: EventKind<RepostChange> = { name: 'repost.deleted', lane: 'posts' };

/**
 * The index has taken a new mark. A vote has this only if its poll has ended by then. It is stored under the id of the post's author,
 * and `post` is the rest of the post's key.
 */
export const markIndexed: EventKind<{ marker: string; post: string; kind: string; sinceMs: number }> = {
  name: 'mark.indexed',
  lane: 'graph',
};

/** The reactions to a reply, or to a post that is placed in spaces, have been counted anew. It is stored under the author's id. */
export const reactionsCounted: EventKind<{ post: string; spaces?: string; parent?: string }> = {
  name: 'reactions.counted',
  lane: 'graph',
};
