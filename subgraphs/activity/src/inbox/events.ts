import type { EventKind } from '@fanline/platform';

/** `key` is the item's, and `ring` the ring's number in its inbox. */
export type Ring = { key: string; actor: string; ring: string };

/** An item has rung for an actor. It is stored under the id of the inbox's owner. */
export const inboxAdded: EventKind<Ring> = { name: 'inbox.added', lane: 'graph' };
