import { setting, type ValuesOf } from '@fanline/platform';

export const settings = {
  EVENT_DAYS: setting.whole(0, 3650).default(7),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
