import { setting, type ValuesOf } from '@fanline/platform';

export const settings = {
  FOR_YOU_HALF_LIFE_HOURS: setting.decimal(0.1, 100_000).default(12),
  FOR_YOU_REACTION_WEIGHT: setting.decimal(0, 1000).default(1),
  FOR_YOU_REPLY_WEIGHT: setting.decimal(0, 1000).default(2),
  FOR_YOU_REPOST_WEIGHT: setting.decimal(0, 1000).default(2),
  FOR_YOU_UNFOLLOWED_WEIGHT: setting.decimal(0, 1).default(0.5),
  FOR_YOU_SAME_AUTHOR_WEIGHT: setting.decimal(0, 1).default(0.7),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
