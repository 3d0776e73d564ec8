// One request to the app's backend, signed as the Standard Webhooks specification has it.
import * as http from 'node:http';
import * as https from 'node:https';
import { Webhook } from 'standardwebhooks';
import { messageOf, UsageError } from '../errors/errors.ts';
import { oncePer } from '../process/once-per.ts';
import type { Config } from '../settings/config.ts';

export const MOST_ANSWER_BYTES = 64 * 1024;

/** 32 characters of base64 are the 24 bytes that the specification asks for at least. */
const SECRET = /^(whsec_)?([a-z\d+/]{4}){8,}([a-z\d+/]{2}==|[a-z\d+/]{3}=)?$/i;

/** An app may have a WEBHOOK_SECRET of its own in the same environment, so it is checked only for a setting that needs it. */
export function requireWebhookSecret({ WEBHOOK_SECRET: secrets }: Config, setting: string): void {
  if (secrets.length === 0)
    throw new UsageError(`${setting} needs WEBHOOK_SECRET, to sign the requests with`);
  if (secrets.length > 2)
    throw new UsageError('WEBHOOK_SECRET: must be one secret, or two with a comma between them');
  if (!secrets.every((it) => SECRET.test(it)))
    throw new UsageError(
      'WEBHOOK_SECRET: must be whsec_ and at least 24 bytes in base64, as from `echo whsec_$(openssl rand -base64 32)`',
    );
}

export interface SignedRequest {
  url: string;
  id: string;
  body: string;
  timeoutMs: number;
  traceparent?: string;
}

export interface BackendAnswer {
  /** The HTTP status, or why there is none. */
  status: number | 'timeout' | 'unreachable';
  /** For the operator; null for a status of 200 to 299. It never quotes the answer. */
  error: string | null;
  retryAfter?: string;
  /** Left out unless all of it came in time, and within MOST_ANSWER_BYTES. */
  body?: Buffer;
  /** The backend may have closed an idle connection just as the request took it. */
  wasConnectionStale?: boolean;
}

const signersOf = oncePer(({ WEBHOOK_SECRET }: Config) =>
  WEBHOOK_SECRET.map((secret) => new Webhook(secret)),
);

function errorOf(status: number): string | null {
  if (status >= 200 && status < 300) return null;
  return `HTTP ${status}${status >= 300 && status < 400 ? '; redirects are not followed' : ''}`;
}

/** Settles once the request is over, within its time, and never rejects. */
export function sendSigned(
  config: Config,
  { url, id, body, timeoutMs, traceparent }: SignedRequest,
): Promise<BackendAnswer> {
  const now = new Date();
  const headers = {
    'content-type': 'application/json',
    'user-agent': 'Fanline',
    'webhook-id': id,
    'webhook-timestamp': Math.floor(now.getTime() / 1000),
    'webhook-signature': signersOf(config)
      .map((signer) => signer.sign(id, now, body))
      .join(' '),
    ...(traceparent && { traceparent }),
  };
  return new Promise((resolve) => {
    // The first one counts, so a status stands whatever happens to the rest of its answer.
    let answer: BackendAnswer | undefined;
    const request = (/^\s*https:/i.test(url) ? https : http).request(url, { method: 'POST', headers });
    const timer = setTimeout(() => {
      answer ??= { status: 'timeout', error: `no answer within ${timeoutMs} ms` };
      request.destroy();
    }, timeoutMs);
    request.on('response', (response) => {
      const { statusCode: status = 0 } = response;
      const begun = (answer ??= {
        status,
        error: errorOf(status),
        retryAfter: response.headers['retry-after'],
      });
      const chunks: Buffer[] = [];
      let bytes = 0;
      response.on('data', (chunk: Buffer) =>
        (bytes += chunk.length) > MOST_ANSWER_BYTES ? request.destroy() : chunks.push(chunk),
      );
      response.on('end', () => bytes <= MOST_ANSWER_BYTES && (begun.body = Buffer.concat(chunks)));
    });
    request.on('error', (error) => {
      answer ??= { status: 'unreachable', error: messageOf(error), wasConnectionStale: request.reusedSocket };
    });
    request.on('close', () => {
      clearTimeout(timer);
      // An answer that ends with its connection gives the rest of its body after this event.
      setImmediate(() => resolve(answer ?? { status: 'unreachable', error: 'the connection was closed' }));
    });
    request.end(body);
  });
}
