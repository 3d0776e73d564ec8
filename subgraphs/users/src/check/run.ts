import {
  defineRateLimit,
  FairQueue,
  logCounted,
  oncePer,
  Refusal,
  type Context,
  type Platform,
  type Transaction,
} from '@fanline/platform';
import { readStanding } from '../cases/decide.ts';
import { labelsAfter } from '../cases/labels.ts';
import type { CaseKey } from '../cases/queues.ts';
import { moderationGate } from '../cases/status.ts';
import { askCheck, type Question, type Verdict } from './ask.ts';
import { checkMetrics } from './metrics.ts';

/** The backend has no need to check its own writes. */
export const isChecked = ({ platform, caller }: Context): boolean =>
  platform.config.CHECK_URL !== undefined && !caller.isService;

/** Posts and edits have limits of their own. */
const changesPerMinute = defineRateLimit(
  'changes of profiles and spaces in a minute',
  60,
  (config) => config.EDITS_PER_MINUTE,
);

const placesOf = oncePer(
  ({ config }: Platform) =>
    new FairQueue<string>({
      name: 'checks',
      all: config.CHECK_CONCURRENCY,
      each: Math.ceil(config.CHECK_CONCURRENCY / 8),
      longestWaitMs: config.CHECK_TIMEOUT_MS / 2,
    }),
);

/** The wait for a place is part of CHECK_TIMEOUT_MS. */
async function verdictOn({ platform, traceparent }: Context, question: Question): Promise<Verdict> {
  const [{ config }, { checks, seconds }, since] = [platform, checkMetrics(platform), performance.now()];
  let release: () => void;
  try {
    release = await placesOf(platform).take(question.subject);
  } catch (error) {
    checks.inc({ result: 'busy' });
    throw error;
  }
  const askedAt = performance.now();
  const timeoutMs = Math.max(1, config.CHECK_TIMEOUT_MS - Math.floor(askedAt - since));
  const answer = await askCheck(config, question, timeoutMs, traceparent).finally(release);
  seconds.observe((performance.now() - askedAt) / 1000);
  checks.inc({ result: typeof answer === 'string' ? 'failed' : answer.verdict });
  if (typeof answer !== 'string') return answer;
  logCounted(platform, 'refused writes because CHECK_URL gave no verdict', answer);
  throw new Refusal('UNAVAILABLE', 'It could not be checked, and is not stored; send it again');
}

export const refusedByCheck = (message?: string | null): Refusal =>
  new Refusal('FORBIDDEN', message ?? "The app's rules do not allow this", { refusedBy: 'check' });

/**
 * Refuses the write unless the backend allows it, or holds it if it is a post. Call it after the limits and the policy, and
 * with no lock held. It forgets what the request has loaded, so that the policy can be asked again after the wait.
 */
export async function runCheck(context: Context, question: Omit<Question, 'subject'>): Promise<Verdict> {
  const { type, id, input } = question;
  const [subject, isPost] = [String(context.caller.subject), type === 'post' || type === 'edit'];
  if (!isPost) await changesPerMinute(context, subject);
  const answer = await verdictOn(context, { type, subject, id, input });
  context.loaded.clear();
  const { verdict, message, labels, serverData } = answer;
  if (verdict === 'refuse' || (verdict === 'hold' && !isPost)) throw refusedByCheck(message);
  if (verdict === 'hold' || labels?.length || serverData) await moderationGate(context.platform);
  return answer;
}

/** What the check sets in the row of an account or a space. Prisma leaves a column that is undefined as it is. */
export type CheckedColumns = Pick<Verdict, 'labels' | 'serverData'>;

export const columnsFrom = ({ labels, serverData }: CheckedColumns = {}): CheckedColumns => ({
  labels,
  serverData,
});

/** The same for a change of a stored row, under its lock. The check's labels replace its earlier ones, and those of decisions stay. */
export async function columnsAfter(
  tx: Transaction,
  stored: CaseKey & { labels: string[] },
  { labels, serverData }: CheckedColumns = {},
): Promise<CheckedColumns> {
  if (!labels) return { serverData };
  const [{ ownerId, targetId }, standing] = [stored, await readStanding(tx, stored)];
  if (standing.length > 0) {
    const where = { ownerId, targetId, heldLabels: { isEmpty: false } };
    await tx.prisma.decision.updateMany({ where, data: { checkLabels: labels } });
  }
  return { labels: labelsAfter(stored.labels, standing, labels), serverData };
}
