import { expect, onTestFinished, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { launchApart } from '../support/launch.ts';

const app = useApp({}, { workers: false });

/** Sends 100 requests at once to a new process, and gives a function for the log's lines that have a count. */
async function burst(settings, headers, query) {
  const service = await launchApart([], { ...app.settings, LOG_LEVEL: 'warn', ...settings });
  onTestFinished(() => service.stop());
  const client = new Client(`${service.url}/graphql`, headers);
  await Promise.all(Array.from({ length: 100 }, () => client.send(query)));
  return () => (service.log.match(/.*"count".*/g) ?? []).map((line) => JSON.parse(line));
}

test('refused tokens are logged with their cause, and without the token', async () => {
  const lines = await burst({}, { authorization: 'Bearer hush' }, '{ me { id } }');
  await expect
    .poll(() => lines()[0])
    .toMatchObject({ msg: 'refused tokens', cause: expect.stringContaining('neither a JWT') });
  expect(lines().length).toBeLessThan(5);
  expect(JSON.stringify(lines())).not.toContain('hush');
});

test('a busy server logs why it refuses', async () => {
  const lines = await burst({ MAX_IN_FLIGHT: '1' }, {}, '{ user(handle: "nobody") { id } }');
  await expect.poll(() => lines()[0]).toMatchObject({ cause: 'MAX_IN_FLIGHT is reached', count: 1 });
});
