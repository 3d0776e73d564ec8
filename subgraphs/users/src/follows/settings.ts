import { setting, type ValuesOf } from '@fanline/platform';

export const settings = {
  MAX_FOLLOWING: setting.whole(1, 100_000).default(10_000),
  FOLLOWS_PER_MINUTE: setting.whole(1).default(100),
  FOLLOWS_PER_DAY: setting.whole(1).default(1000),
  REFOLLOWS_PER_HOUR: setting.whole(1).default(5),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
