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

/** The decision that a label ends with. The check's labels have none. */
const ownerOf = (inForce: DecisionRow[], label: string): DecisionRow | undefined =>
  inForce.findLast(({ labels }) => labels.includes(label));

/** The labels that stay with whoever put them on, and those that become the ruling's own. */
function labelsAfter(
  before: string[],
  inForce: DecisionRow[],
  undone: DecisionRow[],
  { action, labels, until, spaceId }: Ruling,
): { staying: string[]; own: string[] } {
  const lost = before.filter((label) => undone.some((each) => each === ownerOf(inForce, label)));
  // A decision that will end must not take with it a label that was there for good.
  const takesOver = LABELLING.includes(action) && !until;
  const staying = before.filter((label) => {
    if (lost.includes(label)) return false;
    const owner = ownerOf(inForce, label);
    if (!labels || (spaceId !== undefined && owner?.moderatorId == null)) return true;
    return labels.includes(label) && !takesOver && !owner?.until;
  });
  const wanted = labels ?? (STATE_AFTER[action] ? lost : []);
  return { staying, own: wanted.filter((label) => !staying.includes(label)) };
}

export function outcomeOf(before: Status, inForce: DecisionRow[], ruling: Ruling): Outcome {
  const { undoes, spaceId } = ruling;
  const ends = undoes ? [undoes.action] : ENDS[ruling.action];
  const mayEnd = inForce.filter(({ moderatorId }) => spaceId === undefined || moderatorId !== null);
  const undone = mayEnd.filter(
    ({ action, number }) => ends.includes(action) && (undoes?.number ?? number) === number,
  );
  const { staying, own } = labelsAfter(before.labels, inForce, undone, ruling);
  const hasLostItsLabels = (each: DecisionRow): boolean =>
    ruling.labels !== undefined &&
    LABELLING.includes(each.action) &&
    !staying.some((label) => ownerOf(inForce, label) === each);
  const ended = mayEnd.filter((each) => undone.includes(each) || hasLostItsLabels(each));
  const endsState = ends.some((action) => STATE_AFTER[action] === before.state);

  if (spaceId !== undefined) {
    const isOthers =
      before.state !== 'CLEAR' && !mayEnd.some(({ action }) => STATE_AFTER[action] === before.state);
    const restoresOthers = ruling.action === 'RESTORE' && ended.length === 0 && before.labels.length > 0;
    if (restoresOthers || (isOthers && (endsState || before.state !== 'LIMITED'))) throw cannotUndoStaff();
  }

  const staysLimited = inForce.some((each) => each.action === 'LIMIT' && !ended.includes(each));
  const state =
    STATE_AFTER[ruling.action] ?? (!endsState ? before.state : staysLimited ? 'LIMITED' : 'CLEAR');
  // A label keeps its place, so that giving it again is no change.
  const remaining = before.labels.filter((label) => staying.includes(label) || own.includes(label));
  return { status: { state, labels: [...new Set([...remaining, ...own])] }, ended, labels: own };
}

/** The decision that explains a status: the one behind its state, or else the latest behind its labels. */
export function decisionBehind({ state, labels }: Status, inForce: DecisionRow[]): DecisionRow | undefined {
  return inForce.findLast((each) =>
    state === 'CLEAR'
      ? each.labels.some((label) => labels.includes(label))
      : STATE_AFTER[each.action] === state,
  );
}
