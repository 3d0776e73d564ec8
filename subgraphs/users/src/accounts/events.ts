import type { EventKind } from '@fanline/platform';

/** `staff` is from `staffOf`. */
export type AccountChange = { version: number; staff?: string };

export const accountCreated: EventKind<AccountChange> = { name: 'account.created', lane: 'graph' };
/** A field of the profile has changed. */
export const accountUpdated: EventKind<AccountChange> = { name: 'account.updated', lane: 'graph' };
export const accountSuspended: EventKind<AccountChange> = { name: 'account.suspended', lane: 'graph' };
export const accountRestored: EventKind<AccountChange> = { name: 'account.restored', lane: 'graph' };
/** A private account has gone public. */
export const accountOpened: EventKind = { name: 'account.opened', lane: 'graph' };
/** It carries the subject, which the account's row has lost. */
export const accountDeleted: EventKind<AccountChange & { subject?: string }> = {
  name: 'account.deleted',
  lane: 'graph',
};
/** An account has gone private or public, or its limit has begun or ended. */
export const privacyChanged: EventKind = { name: 'account.privacy-changed', lane: 'sweep' };
