import type { EventKind, LinkChange } from '@fanline/platform';

// These are stored under the follower's id.
export const followRequested: EventKind<LinkChange> = { name: 'follow.requested', lane: 'graph' };
export const followStarted: EventKind<LinkChange> = { name: 'follow.started', lane: 'graph' };
export const followEnded: EventKind<LinkChange> = { name: 'follow.ended', lane: 'graph' };

/** These are stored under the id of the account that blocks. */
export type BlockChange = { other: string; version: number };
export const blockStarted: EventKind<BlockChange> = { name: 'block.started', lane: 'graph' };
export const blockEnded: EventKind<BlockChange> = { name: 'block.ended', lane: 'graph' };

/** `before` is the state that the follower's own row had. An event from an old database may have only `follower`. */
export type IndexedFollow = { follower: string; state?: number; sinceMs?: number; before?: number };

/** The follower index has taken a follow or a request. It is stored under the followed account's id. */
export const followIndexed: EventKind<IndexedFollow> = { name: 'follow.indexed', lane: 'graph' };
