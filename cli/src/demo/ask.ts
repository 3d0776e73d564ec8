import { signToken, type Config } from '@fanline/platform';
import { demoSubject } from './community.ts';

/** Calls the API as a demo account, or as staff. What the settings refuse, as BACKEND_ONLY may, is left undone. */
export type DemoAsk = <Data>(
  who: number | 'staff',
  query: string,
  variables?: object,
) => Promise<Data | undefined>;

export const demoAsk =
  (config: Config, url: string): DemoAsk =>
  async <Data>(who: number | 'staff', query: string, variables?: object) => {
    if (who === 'staff' && config.STAFF_CLAIM === 'none') return undefined;
    const token = await (who === 'staff'
      ? signToken(config, 'demo_staff', { admin: true })
      : signToken(config, demoSubject(who)));
    const response = await fetch(url, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query, variables }),
    });
    return ((await response.json()) as { data?: Data }).data;
  };
