import { setting, type ValuesOf } from '@fanline/platform';

export const settings = {
  SPACES_PER_DAY: setting.whole(1).default(20),
  JOINS_PER_HOUR: setting.whole(1).default(200),
  INVITATIONS_PER_DAY: setting.whole(1).default(500),
};

declare module '@fanline/platform' {
  interface Config extends ValuesOf<typeof settings> {}
}
