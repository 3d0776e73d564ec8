import { setting, type ValuesOf } from '@fanline/platform';

export const LONGEST_POST = 100_000;

export const settings = {
  POSTS_PER_MINUTE: setting.whole(1).default(60),
  MAX_POST_LENGTH: setting.whole(1, LONGEST_POST).default(2048),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
