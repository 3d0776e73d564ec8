import { setting, type ValuesOf } from '@fanline/platform';

export const settings = {
  REACTIONS_PER_MINUTE: setting.whole(1).default(300),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
