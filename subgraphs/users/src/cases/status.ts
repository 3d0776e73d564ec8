// What moderation can do to a post, an account or a space. The result is stored in the target's own row, where reads find it.
import { badInput, checkCount, defineGate } from '@fanline/platform';

export type ModerationState = 'CLEAR' | 'HELD' | 'LIMITED' | 'REMOVED' | 'SUSPENDED';

export interface Status {
  state: ModerationState;
  /** From the check and from decisions. */
  labels: string[];
}

/** The previous release would show a removed post, and would leave all of this behind when it erases an account. */
export const moderationGate = defineGate('Moderation');

const MOST_LABELS = 10;

export function checkLabels(field: string, labels: string[], most = MOST_LABELS): string[] {
  if (!checkCount(field, labels, most).every((label) => /^[a-z\d_-]{1,32}$/.test(label)))
    throw badInput(field, 'must each be 1 to 32 of a-z, 0-9, _ and -');
  return [...new Set(labels)];
}

/** For a file. The check, staff and moderators each put labels on, so a target can have more than one of them may give. */
export const checkStoredLabels = (field: string, labels: string[]): string[] =>
  checkLabels(field, labels, 10 * MOST_LABELS);
