import { setting, type ValuesOf } from '@fanline/platform';

export const settings = {
  POSTS_PER_MINUTE: setting.whole(1).default(60),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
