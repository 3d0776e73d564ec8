import { type ValuesOf } from '@fanline/platform';
import { z } from 'zod';

export const settings = {
  RANKER: z.string().optional(),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
