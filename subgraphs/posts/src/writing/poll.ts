import { badInput, checkName, checkShape, checkTime } from '@fanline/platform';
import { z } from 'zod';
import type { Poll } from '../hydration/parts.ts';

export const MOST_OPTIONS = 10;
const LONGEST_OPTION = 100;

const POLL = z.strictObject({
  options: z.array(z.string()),
  closesAt: z.unknown().optional(),
  isMultiple: z.boolean().nullish(),
});

export function checkPoll(given: unknown): string {
  const { options, closesAt, isMultiple } = checkShape('poll', POLL, given);
  if (options.length < 2 || options.length > MOST_OPTIONS)
    throw badInput('poll', `must have 2 to ${MOST_OPTIONS} options`);
  for (const option of options) checkName('poll.options', option, LONGEST_OPTION);
  if (new Set(options.map((option) => option.trim().normalize())).size < options.length)
    throw badInput('poll', 'has the same option twice');
  return JSON.stringify({
    options,
    closesAt: closesAt == null ? null : checkTime('poll.closesAt', closesAt).toISOString(),
    isMultiple: isMultiple ?? false,
  } satisfies Poll);
}
