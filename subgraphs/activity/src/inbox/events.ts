import type { EventKind } from '@fanline/platform';

/** `key` is the item's, and `ring` is the notification's number in its inbox. */
export type Notification = { key: string; actor?: string; ring: string };

/** An item has notified the inbox's owner, under whose id the event is stored. */
export const inboxAdded: EventKind<Notification> = { name: 'inbox.added', lane: 'graph' };
