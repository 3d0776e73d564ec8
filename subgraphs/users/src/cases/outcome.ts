// What a ruling does to its target, given the decisions that still stand. It is pure.
import { Refusal, type DecisionRow } from '@fanline/platform';
import { checkLabelsIn, labelsAfter } from './labels.ts';
import type { ModerationState, Status } from './status.ts';

/** HOLD is the check's verdict, which is recorded as a decision and is shown as none. */
export type Action = 'DISMISS' | 'LABEL' | 'HOLD' | 'LIMIT' | 'REMOVE' | 'SUSPEND' | 'RESTORE';

/** A decision that is to be made. */
export interface Ruling extends Partial<Pick<DecisionRow, 'reason' | 'message' | 'until'>> {
  action: Action;
  /** They replace those that the target has. With `until`, they replace only those that have an end too. */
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

/** The earlier actions that each one ends. A limit or a hold stays under a removal or a suspension, for when that is over. */
const ENDS: Record<Action, string[]> = {
  DISMISS: [],
  LABEL: [],
  HOLD: ['HOLD'],
  LIMIT: Object.keys(STATE_AFTER),
  REMOVE: ['REMOVE'],
  SUSPEND: ['SUSPEND'],
  RESTORE: Object.keys(STATE_AFTER),
};

export const cannotUndoStaff = (): Refusal =>
  new Refusal('FORBIDDEN', 'A moderator cannot undo what staff or the check have decided');

export interface Outcome extends Pick<DecisionRow, 'heldLabels' | 'checkLabels'> {
  status: Status | null;
  /** The decisions that go out of force. */
  ended: DecisionRow[];
  /** Those that let go of their labels. */
  unlabelled: DecisionRow[];
}

/** What a ruling does to the decisions that it may touch. */
function effectOn(
  touched: DecisionRow[],
  { action, labels, until, undoes }: Ruling,
): Pick<Outcome, 'ended' | 'unlabelled' | 'heldLabels'> {
  if (undoes) {
    const ended = touched.filter(
      (each) =>
        each.inForce && each.action === undoes.action && each.number === (undoes.number ?? each.number),
    );
    return { ended, unlabelled: ended, heldLabels: [] };
  }
  const isReplaced = (each: DecisionRow): boolean => each.inForce && ENDS[action].includes(each.action);
  // Labels that have an end pass to the decision that takes their decision's place.
  const unlabelled = touched.filter((each) =>
    labels ? !until || each.until : action === 'RESTORE' || (isReplaced(each) && each.until),
  );
  return {
    ended: touched.filter(
      (each) => isReplaced(each) || (!STATE_AFTER[each.action] && unlabelled.includes(each)),
    ),
    unlabelled: unlabelled.filter(({ heldLabels }) => heldLabels.length > 0),
    heldLabels: labels ?? (action === 'RESTORE' ? [] : unlabelled.flatMap((each) => each.heldLabels)),
  };
}

/** `standing` has the decisions that are in force or hold a label, oldest first. */
export function outcomeOf(before: Status | null, standing: DecisionRow[], ruling: Ruling): Outcome {
  if (!before)
    return { status: null, ended: standing, unlabelled: standing, heldLabels: [], checkLabels: [] };
  const { action, labels, until, undoes, spaceId } = ruling;
  const touched = standing.filter(({ moderatorId }) => spaceId === undefined || moderatorId !== null);
  const { ended, unlabelled, heldLabels } = effectOn(touched, ruling);
  const givesState = (each: { action: string }): boolean => STATE_AFTER[each.action] === before.state;
  const endsState = (undoes ? [undoes.action] : ENDS[action]).some((each) => givesState({ action: each }));

  if (spaceId !== undefined) {
    const isOthers = before.state !== 'CLEAR' && !touched.some((each) => each.inForce && givesState(each));
    const restoresOthers = action === 'RESTORE' && touched.length === 0 && before.labels.length > 0;
    if (restoresOthers || (isOthers && (endsState || before.state !== 'LIMITED'))) throw cannotUndoStaff();
  }

  const beneath = standing.findLast(
    (each) => each.inForce && STATE_AFTER[each.action] && !ended.includes(each),
  );
  const state =
    STATE_AFTER[action] ?? (endsState ? (STATE_AFTER[beneath?.action ?? ''] ?? 'CLEAR') : before.state);
  const replacesChecks = labels && !until && spaceId === undefined;
  const checkLabels = checkLabelsIn(before.labels, standing).filter(
    (label) => !replacesChecks || labels.includes(label),
  );
  const holding = standing.filter((each) => !unlabelled.includes(each));
  const status = { state, labels: labelsAfter(before.labels, holding, [...heldLabels, ...checkLabels]) };
  return { status, ended, unlabelled, heldLabels, checkLabels };
}

/** The decision that explains a status: the one behind its state, or else the latest behind its labels. */
export function decisionBehind({ state, labels }: Status, standing: DecisionRow[]): DecisionRow | undefined {
  return standing.findLast((each) =>
    state === 'CLEAR'
      ? each.heldLabels.some((label) => labels.includes(label))
      : each.inForce && STATE_AFTER[each.action] === state,
  );
}
