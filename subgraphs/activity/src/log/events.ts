import type { EventKind } from '@fanline/platform';

/** It belongs to no account, and so has the id 0. */
export const importFinished: EventKind = { name: 'import.finished', lane: 'graph' };
