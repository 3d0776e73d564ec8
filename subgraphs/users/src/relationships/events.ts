import type { EventKind, LinkChange } from '@fanline/platform';

// These are stored under the follower's id.
export const followRequested: EventKind<LinkChange> = { name: 'follow.requested', lane: 'graph' };
export const followStarted: EventKind<LinkChange> = { name: 'follow.started', lane: 'graph' };
export const followEnded: EventKind<LinkChange> = { name: 'follow.ended', lane: 'graph' };
/** Release 1's one kind for the three above. Only release 1 emits it. */
export const followChanged: EventKind<LinkChange> = { name: 'edge-changed', lane: 'graph' };

/** The follower index has taken a follow or a request. It is stored under the followed account's id. */
export const followIndexed: EventKind<{ follower: string; state?: number }> = {
  name: 'follow.indexed',
  lane: 'graph',
  olderNames: ['follow-indexed'],
};
