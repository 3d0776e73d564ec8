import { setting, type ValuesOf } from '@fanline/platform';
import { z } from 'zod';
import { tagName, withoutHash } from './find.ts';

const tag = z
  .string()
  .transform((typed) => tagName(withoutHash(typed)))
  .pipe(z.string({ error: 'must be tags with commas between them' }));

export const settings = {
  TAGS_THAT_NEVER_TREND: setting.listOf(tag).default([]),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
