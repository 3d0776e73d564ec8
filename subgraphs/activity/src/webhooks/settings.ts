import { urlToHttpOptions } from 'node:url';
import { setting, UsageError, type Config, type ValuesOf } from '@fanline/platform';
import { z } from 'zod';

/** 32 characters of base64 are the 24 bytes that the Standard Webhooks specification asks for at least. */
const WEBHOOK_SECRET = /^(whsec_)?([a-z\d+/]{4}){8,}([a-z\d+/]{2}==|[a-z\d+/]{3}=)?$/i;

const webhookUrl = setting.httpUrl.refine(
  (value) => {
    try {
      return Boolean(urlToHttpOptions(new URL(value)));
    } catch {
      return !URL.canParse(value);
    }
  },
  { error: 'must have its user and password percent-encoded' },
);

export const settings = {
  WEBHOOK_URLS: setting
    .listOf(webhookUrl)
    .transform((urls) => [...new Set(urls)])
    .default([]),
  WEBHOOK_SECRET: setting.listOf(z.string()).default([]),
  WEBHOOK_TIMEOUT_MS: setting.whole(100, 60_000).default(15_000),
  WEBHOOK_CONCURRENCY: setting.whole(2, 1000).default(64),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}

/** An app may have a WEBHOOK_SECRET of its own in the same environment, so it is checked only if it is used. */
export function checkSettings({ WEBHOOK_URLS, WEBHOOK_SECRET: secrets, EVENT_DAYS }: Config): void {
  if (WEBHOOK_URLS.length === 0) return;
  if (secrets.length === 0)
    throw new UsageError('WEBHOOK_URLS needs WEBHOOK_SECRET, to sign the requests with');
  if (secrets.length > 2)
    throw new UsageError('WEBHOOK_SECRET: must be one secret, or two with a comma between them');
  if (!secrets.every((it) => WEBHOOK_SECRET.test(it)))
    throw new UsageError(
      'WEBHOOK_SECRET: must be whsec_ and at least 24 bytes in base64, as from `echo whsec_$(openssl rand -base64 32)`',
    );
  if (EVENT_DAYS === 0)
    throw new UsageError('WEBHOOK_URLS needs the event log, which EVENT_DAYS=0 turns off');
}
