import type { EventKind } from '@fanline/platform';

export type DecisionMade = {
  target: string;
  number: number;
  action: string;
  /** The account that decided, and `staffOf` if it did so as staff. */
  by?: string;
  staff?: string;
  /** 1 if the one concerned is to be told. */
  isTold?: number;
  /** The round of the case that it has closed, whose reporters are to be told. */
  closedRound?: number;
};

/** It is stored under the target's owner. */
export const decisionMade: EventKind<DecisionMade> = { name: 'decision.created', lane: 'graph' };
