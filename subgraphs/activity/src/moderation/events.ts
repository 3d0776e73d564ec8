import type { EventKind } from '@fanline/platform';

/** It is stored under the reporter's id. `round` is that of the case. */
export const reportMade: EventKind<{ target: string; reason: string; round: number }> = {
  name: 'report.created',
  lane: 'graph',
};

/** It is stored under the id of the account that appeals, against the decision with this number. */
export const appealMade: EventKind<{ target: string; number: number }> = {
  name: 'appeal.created',
  lane: 'graph',
};
