import type { EventKind } from '@fanline/platform';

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
