import type { EventKind } from '@fanline/platform';

export const accountCreated: EventKind = { name: 'account.created', lane: 'graph' };

/** A field of the profile has changed. */
export const accountUpdated: EventKind = { name: 'account.updated', lane: 'graph' };

/** A private account has gone public. */
export const accountOpened: EventKind = {
  name: 'account.opened',
  lane: 'graph',
  olderNames: ['went-public'],
};

export const accountDeleted: EventKind = {
  name: 'account.deleted',
  lane: 'graph',
  olderNames: ['account-deleted', 'author-deleted'],
};
