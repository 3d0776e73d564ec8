import { expect, test } from 'vitest';
import { SECRET, secretOf } from '../support/activity.ts';
import { startApp } from '../support/app.ts';
import { fanline } from '../support/launch.ts';
import { startBackend } from './example-backend.ts';

test('the example receiver prints a push message for a notification, and refuses another signature', async () => {
  const { url: WEBHOOK_URLS, printed } = await startBackend('push');
  const app = await startApp({ WEBHOOK_URLS, WEBHOOK_SECRET: SECRET });
  const [star, fan] = await app.signUpAll('star', 'fan');
  await fan.follow(star);
  await expect.poll(printed).toContain(`Push to "${star.subject}": "${fan.subject} followed you"`);

  const club = await star.makeSpace('A club');
  await star.postIn(club, `For members only, @${fan.handle}`);
  await app.drain();
  await app.staff.setMembership(club, fan, { state: 'INVITED' });
  const pushesToFan = () =>
    printed()
      .split('\n')
      .filter((line) => line.startsWith(`Push to "${fan.subject}"`));
  await expect.poll(pushesToFan).toEqual([`Push to "${fan.subject}": "The team invited you to a space"`]);
  expect(
    (await fanline(['webhooks', 'test'], { WEBHOOK_URLS, WEBHOOK_SECRET: secretOf('wrong') })).stdout,
  ).toContain('HTTP 401');
});
