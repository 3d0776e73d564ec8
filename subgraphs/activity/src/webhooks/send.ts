import { randomUUID } from 'node:crypto';
import { sendSigned, type BackendAnswer, type Config } from '@fanline/platform';
import type { Receiver } from './receivers.ts';

const LONGEST_RETRY_AFTER_MS = 3_600_000;

export interface Answer extends Pick<BackendAnswer, 'status' | 'error'> {
  retryAfterMs: number;
}

/** The header holds seconds or a date. */
function waitIn(header = ''): number {
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms > 0 ? Math.min(ms, LONGEST_RETRY_AFTER_MS) : 0;
}

/** Settles within WEBHOOK_TIMEOUT_MS, and never rejects. */
export async function send(
  config: Config,
  { url }: Receiver,
  event: { id: string; type: string; occurredAt: Date },
  traceparent?: string,
): Promise<Answer> {
  const body = JSON.stringify({ type: event.type, timestamp: event.occurredAt, data: event });
  const request = { url, id: event.id, body, timeoutMs: config.WEBHOOK_TIMEOUT_MS, traceparent };
  const { status, error, retryAfter } = await sendSigned(config, request);
  return { status, error, retryAfterMs: error === null ? 0 : waitIn(retryAfter) };
}

/** Sends an event of the type `webhook.test`, which is in no log. */
export const sendTest = (config: Config, receiver: Receiver): Promise<Answer> =>
  send(config, receiver, { id: `test_${randomUUID()}`, type: 'webhook.test', occurredAt: new Date() });
