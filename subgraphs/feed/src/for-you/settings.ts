import { setting, type Config, type ValuesOf } from '@fanline/platform';

export const settings = {
  FOR_YOU_HALF_LIFE_HOURS: setting.decimal(0.1, 100_000).default(12),
  FOR_YOU_REACTION_WEIGHT: setting.decimal(0, 1000).default(1),
  FOR_YOU_REPLY_WEIGHT: setting.decimal(0, 1000).default(2),
  FOR_YOU_REPOST_WEIGHT: setting.decimal(0, 1000).default(2),
  FOR_YOU_RISING_WEIGHT: setting.decimal(0, 1000).default(0.5),
  FOR_YOU_SIMILAR_WEIGHT: setting.decimal(0, 1000).default(30),
  FOR_YOU_ENGAGED_WEIGHT: setting.decimal(0, 1000).default(0.5),
  FOR_YOU_UNFOLLOWED_WEIGHT: setting.decimal(0, 1).default(0.5),
  FOR_YOU_SAME_AUTHOR_WEIGHT: setting.decimal(0, 1).default(0.7),
  FOR_YOU_FOLLOWED_SHARE: setting.decimal(0, 1).default(0.5),
  FOR_YOU_FEW_ACCOUNTS: setting.decimal(0, 1000).default(10),
};

export const HOUR_MS = 3_600_000;

/** What is left of 1 after so long. */
export const halved = (config: Config, ageMs: number): number =>
  0.5 ** (Math.max(0, ageMs) / HOUR_MS / config.FOR_YOU_HALF_LIFE_HOURS);

/** So few accounts could be one person's, or have agreed on it, so only those beyond them move a post up for strangers. */
export const beyondFew = (config: Config, accounts: number): number =>
  Math.max(0, accounts - config.FOR_YOU_FEW_ACCOUNTS);

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
