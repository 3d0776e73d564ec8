import { setting, type ValuesOf } from '@fanline/platform';
import { z } from 'zod';

const mediaOrigin = z
  .string()
  .refine((value) => value === '*' || (/^https?:\/\/[^/?#@*]+\/?$/i.test(value) && URL.canParse(value)), {
    error: 'must be origins with no path, such as https://cdn.example.com, or *',
  })
  .transform((value) => (value === '*' ? value : new URL(value).origin));

export const settings = {
  HANDLES: z.enum(['ascii', 'wide'], { error: 'must be "ascii" or "wide"' }).default('ascii'),
  PUBLIC_SUBJECTS: setting.onOff.default(false),
  MEDIA_BASE_URL: setting.httpUrl.optional(),
  MEDIA_ORIGINS: setting.listOf(mediaOrigin).default([]),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
