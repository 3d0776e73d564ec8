import { requireWebhookSecret, setting, UsageError, type Config, type ValuesOf } from '@fanline/platform';

export const settings = {
  WEBHOOK_URLS: setting
    .listOf(setting.backendUrl)
    .transform((urls) => [...new Set(urls)])
    .default([]),
  WEBHOOK_TIMEOUT_MS: setting.whole(100, 60_000).default(15_000),
  WEBHOOK_CONCURRENCY: setting.whole(2, 1000).default(64),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}

export function checkSettings(config: Config): void {
  if (config.WEBHOOK_URLS.length === 0) return;
  requireWebhookSecret(config, 'WEBHOOK_URLS');
  if (config.EVENT_DAYS === 0)
    throw new UsageError('WEBHOOK_URLS needs the event log, which EVENT_DAYS=0 turns off');
}
