import { setting, type ValuesOf } from '@fanline/platform';
import { z } from 'zod';

export const settings = {
  HOST: z.string().default('127.0.0.1'),
  PORT: setting.whole(0, 65_535).default(4000),
  METRICS_PORT: setting.whole(0, 65_535).optional(),
  // Some init systems give every process the path of their terminal under this name.
  CONSOLE: z.preprocess(
    (value) => (String(value).startsWith('/dev/') ? undefined : value),
    setting.onOff.optional(),
  ),
  AUDIT_EVERY_SECONDS: setting.whole(0).default(86_400),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
