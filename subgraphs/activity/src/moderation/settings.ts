import { badInput, setting, type Config, type ValuesOf } from '@fanline/platform';
import { z } from 'zod';

const REASONS = 'spam harassment hate violence sexual child_safety self_harm impersonation illegal other';

export const REASON_SHAPE = /^[\w-]{1,32}$/;

export const settings = {
  REPORT_REASONS: setting
    .listOf(z.string().regex(REASON_SHAPE, { error: 'must be words of up to 32 letters, digits, _ and -' }))
    .transform((reasons) => [...new Set(reasons)])
    .default(REASONS.split(' ')),
  REPORTS_PER_HOUR: setting.whole(1).default(60),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}

export function checkReason({ REPORT_REASONS }: Config, reason: string): string {
  if (!REPORT_REASONS.includes(reason))
    throw badInput('reason', `must be one of ${REPORT_REASONS.join(', ')}`);
  return reason;
}
