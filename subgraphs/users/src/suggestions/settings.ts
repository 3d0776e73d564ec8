import { setting, type ValuesOf } from '@fanline/platform';

export const settings = {
  SUGGESTIONS_EVERY_SECONDS: setting.whole(0).default(6 * 3600),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
