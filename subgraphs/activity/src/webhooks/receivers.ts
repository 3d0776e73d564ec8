import { hash } from 'node:crypto';
import { WEBHOOK_LOCKS, type Call, type Config, type Statement } from '@fanline/platform';

/** One of WEBHOOK_URLS. The URL may hold a password or a token, so it is never stored or shown. */
export interface Receiver {
  url: string;
  /** Names it in Postgres. */
  digest: string;
  /** Its number in the setting and its origin, for logs, metrics and commands. */
  name: string;
}

/** The answer by which a receiver asks for no more requests. Its `not_before` is then END_OF_TIME, until a replay. */
export const GONE = 410;
export const WHY_STOPPED = `it answered ${GONE}, and gets nothing until \`fanline webhooks replay\``;

export const receiversOf = ({ WEBHOOK_URLS }: Config): Receiver[] =>
  WEBHOOK_URLS.map((url, index) => ({
    url,
    digest: hash('sha256', url),
    name: `${index + 1} ${new URL(url).origin}`,
  }));

const lock: Statement<object> = {
  name: 'lock-receiver',
  text: `SELECT pg_advisory_xact_lock(${WEBHOOK_LOCKS}, hashtext($1))`,
};

/** The lock under which a receiver's position and its deliveries change. */
export const receiverLock = (digest: string): Call => [lock, digest];
