import { setting, type ValuesOf } from '@fanline/platform';

export const settings = {
  FANOUT_THRESHOLD: setting.whole(1).default(10_000),
  TIMELINE_CAP: setting.whole(1, 5000).default(800),
  TIMELINE_TTL_SECONDS: setting.whole(1).default(7 * 86_400),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
