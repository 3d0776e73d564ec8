import { setting, type ValuesOf } from '@fanline/platform';

export const settings = {
  CLOSE_FRIENDS_PER_MINUTE: setting.whole(1).default(100),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
