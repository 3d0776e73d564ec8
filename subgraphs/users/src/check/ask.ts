// One question to CHECK_URL, and the reading of its answer.
import { randomUUID } from 'node:crypto';
import {
  checkData,
  checkText,
  messageOf,
  MOST_ANSWER_BYTES,
  sendSigned,
  type Config,
} from '@fanline/platform';
import { z } from 'zod';
import { checkLabels } from '../cases/status.ts';

export interface Question {
  type: 'post' | 'edit' | 'profile' | 'space';
  subject: string;
  /** Null for what is not stored yet. */
  id: string | null;
  /** All of it as it would be stored, and not only what changes. */
  input: object;
}

export interface Verdict {
  verdict: 'allow' | 'refuse' | 'hold';
  message: string | null;
  /** These two are left out if the backend has given none. */
  labels?: string[];
  serverData?: string;
}

// Many languages write null for a field that has no value.
const ANSWER = z.object({
  verdict: z.enum(['allow', 'refuse', 'hold']),
  message: z.string().nullish(),
  labels: z.array(z.string()).nullish(),
  serverData: z.unknown().optional(),
});

const MOST_MESSAGE = 1000;

export const checkMessage = (message?: string | null): string | null =>
  message ? checkText('message', message, MOST_MESSAGE) : null;

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Its errors never quote the answer, since they are logged. */
export function readVerdict(body: Uint8Array): Verdict {
  let json: unknown;
  try {
    json = JSON.parse(utf8.decode(body));
  } catch {
    throw new Error('it is not JSON');
  }
  const { data, error } = ANSWER.safeParse(json);
  if (!data) throw new Error(error.issues.map(({ path, message }) => [...path, message].join(': '))[0]);
  return {
    verdict: data.verdict,
    message: checkMessage(data.message),
    labels: data.labels ? checkLabels('labels', data.labels) : undefined,
    serverData: data.serverData == null ? undefined : checkData('serverData', data.serverData),
  };
}

/** The verdict, or else why there is none, for the operator. */
export async function askCheck(
  config: Config,
  question: Question,
  timeoutMs = config.CHECK_TIMEOUT_MS,
  traceparent?: string,
): Promise<Verdict | string> {
  const deadline = performance.now() + timeoutMs;
  const request = {
    url: String(config.CHECK_URL),
    id: `check_${randomUUID()}`,
    body: JSON.stringify(question),
    traceparent,
  };
  let answer = await sendSigned(config, { timeoutMs, ...request });
  if (answer.wasConnectionStale)
    answer = await sendSigned(config, {
      timeoutMs: Math.max(1, Math.ceil(deadline - performance.now())),
      ...request,
    });
  if (answer.error !== null) return answer.error;
  if (!answer.body) return `the answer was cut short, or has more than ${MOST_ANSWER_BYTES} bytes`;
  try {
    return readVerdict(answer.body);
  } catch (error) {
    return `the answer cannot be read: ${messageOf(error)}`;
  }
}
