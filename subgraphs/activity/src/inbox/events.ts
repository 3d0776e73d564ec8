import type { EventKind } from '@fanline/platform';

/** `key` is the item's, and `ring` is the notification's number in its inbox. Only an APP item needs `post` and `space`, which its key lacks. */
export type Notification = { key: string; actor?: string; ring: string; post?: string; space?: string };

/** An item has notified the inbox's owner, under whose id the event is stored. */
export const inboxAdded: EventKind<Notification> = { name: 'inbox.added', lane: 'graph' };
