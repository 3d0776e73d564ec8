import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { SECRET, secretOf } from '../support/activity.ts';
import { startApp } from '../support/app.ts';
import { fanline } from '../support/launch.ts';

test('the example receiver prints a push message for a notification, and refuses another signature', async () => {
  const port = await freePort();
  const env = { PUSH_PORT: String(port), WEBHOOK_SECRET: SECRET };
  const child = execa(process.execPath, ['--import', 'tsx', 'examples/push/main.ts'], { env, reject: false });
  onTestFinished(() => (child.kill('SIGKILL'), child.then(() => {})));
  let printed = '';
  child.stdout.on('data', (text) => (printed += text));
  await expect.poll(() => printed).toContain('Listening');

  const WEBHOOK_URLS = `http://127.0.0.1:${port}/`;
  const app = await startApp({ WEBHOOK_URLS, WEBHOOK_SECRET: SECRET });
  const [star, fan] = await app.signUpAll('star', 'fan');
  await fan.follow(star);
  await expect.poll(() => printed).toContain(`Push to "${star.subject}": "${fan.subject} followed you"`);

  const club = await star.makeSpace('A club');
  await star.postIn(club, `For members only, @${fan.handle}`);
  await app.drain();
  await app.staff.setMembership(club, fan, { state: 'INVITED' });
  const pushesToFan = () => printed.split('\n').filter((line) => line.startsWith(`Push to "${fan.subject}"`));
  await expect.poll(pushesToFan).toEqual([`Push to "${fan.subject}": "The team invited you to a space"`]);
  expect(
    (await fanline(['webhooks', 'test'], { WEBHOOK_URLS, WEBHOOK_SECRET: secretOf('wrong') })).stdout,
  ).toContain('HTTP 401');
});
