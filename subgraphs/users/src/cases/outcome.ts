// What a ruling does to its target, given the decisions that are in force. It is pure.
import { Refusal, type DecisionRow } from '@fanline/platform';
import type { ModerationState, Status } from './status.ts';

/** HOLD is the check's verdict, which is recorded as a decision and is shown as none. */
export type Action = 'DISMISS' | 'LABEL' | 'HOLD' | 'LIMIT' | 'REMOVE' | 'SUSPEND' | 'RESTORE';

/** A decision that is to be made. */
export interface Ruling extends Partial<Pick<DecisionRow, 'reason' | 'message' | 'until'>> {
  action: Action;
  /** They replace those that the target has. */
  labels?: string[];
  /** For a RESTORE that undoes only this, and not all. With a number, that decision has reached its end. */
  undoes?: { action: string; number?: number };
  /** The account that decides, and `staffOf` if it does so as staff. */
  by?: bigint | null;
  staff?: string;
  /** Set if a moderator of this space decides. */
  spaceId?: bigint;
}

export const STATE_AFTER: Record<string, ModerationState | undefined> = {
  HOLD: 'HELD',
  LIMIT: 'LIMITED',
  REMOVE: 'REMOVED',
  SUSPEND: 'SUSPENDED',
};

const LABELLING = ['LABEL', 'RESTORE'];

/** The earlier actions that each one ends. A limit stays under a removal or a suspension, for when that is over. */
const ENDS: Record<Action, string[]> = {
  DISMISS: [],
  LABEL: [],
  HOLD: ['HOLD'],
  LIMIT: Object.keys(STATE_AFTER),
  REMOVE: ['HOLD', 'REMOVE'],
  SUSPEND: ['SUSPEND'],
  RESTORE: [...Object.keys(STATE_AFTER), ...LABELLING],
};

export const cannotUndoStaff = (): Refusal =>
  new Refusal('FORBIDDEN', 'A moderator cannot undo what staff or the check have decided');

interface Outcome {
  status: Status;
  ended: DecisionRow[];
  /** The labels that are this decision's own. */
  labels: string[];
}

export function outcomeOf(before: Status, inForce: DecisionRow[], ruling: Ruling): Outcome {
  const isByModerator = ruling.spaceId !== undefined;
  const { undoes } = ruling;
  const ends = [...(undoes ? [undoes.action] : ENDS[ruling.action]), ...(ruling.labels ? LABELLING : [])];
  const ended = inForce.filter(
    ({ action, number, moderatorId }) =>
      ends.includes(action) &&
      (undoes?.number ?? number) === number &&
      (!isByModerator || moderatorId !== null),
  );
  const kept = inForce.filter((each) => !ended.includes(each));
  const endsState = ends.some((action) => STATE_AFTER[action] === before.state);

  if (isByModerator) {
    const isOthers =
      before.state !== 'CLEAR' &&
      !inForce.some(
        ({ action, moderatorId }) => STATE_AFTER[action] === before.state && moderatorId !== null,
      );
    const restoresOthers = ruling.action === 'RESTORE' && ended.length === 0 && before.labels.length > 0;
    if (restoresOthers || (isOthers && (endsState || before.state !== 'LIMITED'))) throw cannotUndoStaff();
  }

  const restored = kept.some(({ action }) => action === 'LIMIT') ? 'LIMITED' : 'CLEAR';
  const has = (some: DecisionRow[], label: string): boolean =>
    some.some(({ labels }) => labels.includes(label));
  const isOfModerator = (label: string): boolean =>
    inForce.findLast(({ labels }) => labels.includes(label))?.moderatorId != null;
  const staying = before.labels.filter((label) =>
    ruling.labels ? isByModerator && !isOfModerator(label) : !has(ended, label) || has(kept, label),
  );
  const labels = ruling.labels?.filter((label) => !staying.includes(label)) ?? [];
  const state = STATE_AFTER[ruling.action] ?? (endsState ? restored : before.state);
  // A label keeps its place, so that giving it again is no change.
  const remaining = before.labels.filter((label) => staying.includes(label) || labels.includes(label));
  return { status: { state, labels: [...new Set([...remaining, ...labels])] }, ended, labels };
}

/** The decision that explains a status: the one behind its state, or else the latest behind its labels. */
export function decisionBehind({ state, labels }: Status, inForce: DecisionRow[]): DecisionRow | undefined {
  return inForce.findLast((each) =>
    state === 'CLEAR'
      ? each.labels.some((label) => labels.includes(label))
      : STATE_AFTER[each.action] === state,
  );
}
