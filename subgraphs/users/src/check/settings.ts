import { requireWebhookSecret, setting, type Config, type ValuesOf } from '@fanline/platform';

export const settings = {
  CHECK_URL: setting.backendUrl.optional(),
  CHECK_TIMEOUT_MS: setting.whole(50, 20_000).default(2000),
  EDITS_PER_MINUTE: setting.whole(1).default(120),
  CHECK_CONCURRENCY: setting.whole(1, 1000).default(128),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}

export function checkSettings(config: Config): void {
  if (config.CHECK_URL) requireWebhookSecret(config, 'CHECK_URL');
}
