// What can be decided about a case, and how a decision is written.
import { Failure, type Ask } from '../api.ts';
import { DECIDE } from '../parts/moderation.tsx';
import { authorOf, readCase, sortOf, stampOf, type Action, type Case } from './case.ts';

const DAY_MS = 86_400_000;

export const ACTIONS: Record<Action, { key: string; verb: string; done: string }> = {
  DISMISS: { key: 'D', verb: 'Dismiss', done: 'Dismissed' },
  RESTORE: { key: 'P', verb: 'Restore', done: 'Restored' },
  LABEL: { key: 'B', verb: 'Label', done: 'Labelled' },
  LIMIT: { key: 'L', verb: 'Limit', done: 'Limited' },
  REMOVE: { key: 'R', verb: 'Remove', done: 'Removed' },
  SUSPEND: { key: 'S', verb: 'Suspend', done: 'Suspended' },
};

/** By the number of days. */
export const ENDS = { 0: 'Never', 1: '1 day', 7: '7 days', 30: '30 days' };

/** What the form holds. */
export interface Draft {
  reason: string;
  message: string;
  labels: string;
  days: string;
  author: 'LEAVE' | 'LIMIT' | 'SUSPEND';
}

const labelsOf = ({ target }: Case): string => target?.moderation.labels.join(' ') ?? '';

/** The form as it starts, with what the moderator has changed. A choice about the author that no longer stands is dropped. */
export const draftFor = (
  item: Case,
  known: string[],
  { author, ...changes }: Partial<Draft> = {},
): Draft => ({
  reason:
    [...item.reasons.map(({ reason }) => reason), item.target?.moderation.reason ?? ''].find((reason) =>
      known.includes(reason),
    ) ?? '',
  message: '',
  labels: labelsOf(item),
  days: '0',
  author: author && author in authorChoicesFor(item) ? author : 'LEAVE',
  ...changes,
});

export function actionsFor({ targetId, isOpen, content, target }: Case): Action[] {
  const { state = 'CLEAR', labels = [] } = target?.moderation ?? {};
  if (!content) return isOpen ? ['DISMISS', 'REMOVE'] : [];
  // DISMISS and LABEL would close the case and leave the post held.
  if (state === 'HELD') return ['RESTORE', 'LIMIT', 'REMOVE'];
  return [
    ...(isOpen ? (['DISMISS'] as const) : []),
    ...(state !== 'CLEAR' || labels.length > 0 ? (['RESTORE'] as const) : []),
    'LABEL',
    'LIMIT',
    sortOf(targetId) === 'Account' ? 'SUSPEND' : 'REMOVE',
  ];
}

export const verbFor = ({ target }: Case, action: Action): string =>
  action === 'RESTORE' && target?.moderation.state === 'HELD' ? 'Let through' : ACTIONS[action].verb;

/** Only what is stricter than the author's state, since LIMIT would lift a suspension. */
export function authorChoicesFor(item: Case): Partial<Record<Draft['author'], string>> {
  const state = authorOf(item)?.moderation.state;
  if (state === 'CLEAR') return { LEAVE: 'Leave', LIMIT: 'Limit', SUSPEND: 'Suspend' };
  return state === 'LIMITED' ? { LEAVE: 'Leave', SUSPEND: 'Suspend' } : {};
}

const isLenient = (action: Action): boolean => action === 'DISMISS' || action === 'RESTORE';

/** Why the form cannot be sent with this action, if it cannot. */
export function obstacleTo(item: Case, action: Action, draft: Draft): string | null {
  const [isOnAuthor, hasNewLabels] = [draft.author !== 'LEAVE', draft.labels !== labelsOf(item)];
  if (!draft.reason && (isOnAuthor || !(isLenient(action) || action === 'LABEL')))
    return 'Choose a reason first.';
  if (action === 'DISMISS' && hasNewLabels) return 'A dismissal changes no labels.';
  if (action === 'LABEL' && !hasNewLabels && !draft.labels) return 'Type a label first.';
  return isLenient(action) && !isOnAuthor && draft.days !== '0'
    ? `${verbFor(item, action)} takes no end.`
    : null;
}

export const summaryOf = (item: Case, action: Action, { reason, author, days }: Draft): string =>
  [
    verbFor(item, action),
    !isLenient(action) && reason && ` for ${reason}`,
    author !== 'LEAVE' && `, and ${author.toLowerCase()} the author`,
    days !== '0' && ` for ${ENDS[Number(days) as keyof typeof ENDS]}`,
  ]
    .filter(Boolean)
    .join('');

const authorStampOf = (item: Case): string =>
  JSON.stringify([authorOf(item)?.moderation, item.authorCase?.isOpen ?? false]);

/** Reads the case again first, and writes nothing over what the moderator has not seen. */
export async function writeDecision(ask: Ask, seen: Case, action: Action, draft: Draft): Promise<void> {
  const now = await readCase(ask, seen.targetId);
  if (!now) throw new Failure('Its account has been erased.');
  if (now.decisions[0]?.decidedAt !== seen.decisions[0]?.decidedAt)
    throw new Failure('Another decision was made meanwhile.');
  if (stampOf(now) !== stampOf(seen)) throw new Failure('The case has changed since you saw it.');

  const said = { reason: draft.reason || null, message: draft.message.trim() || null };
  const until = draft.days === '0' ? null : new Date(Date.now() + Number(draft.days) * DAY_MS);
  const hasLabels = action === 'LABEL' || draft.labels !== labelsOf(seen);
  const input = {
    targetId: seen.targetId,
    action,
    ...said,
    ...(isLenient(action) && { reason: null }),
    labels: hasLabels ? (draft.labels.toLowerCase().match(/[^\s,]+/g) ?? []) : null,
    // A post must not come back when its author's suspension ends.
    until: draft.author === 'LEAVE' ? until : null,
  };
  await ask(DECIDE, { input });

  const author = authorOf(now);
  if (draft.author === 'LEAVE' || !author) return;
  // An earlier case about the same author may have done it.
  if (author.moderation.state === 'SUSPENDED' && !author.moderation.until) return;
  try {
    if (authorStampOf(now) !== authorStampOf(seen))
      throw new Failure('Their own case has changed meanwhile.');
    await ask(DECIDE, { input: { targetId: author.id, action: draft.author, ...said, until } });
  } catch (failure) {
    throw new Failure(`The post is decided, but its author is not. ${(failure as Error).message}`);
  }
}
