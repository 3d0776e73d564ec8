import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { signToken } from '@fanline/platform';
import { readConfig } from '../../../cli/src/config.ts';
import { TEST_SETTINGS, TIMELINE_READS } from '../../support/app.ts';
import { Client, texts } from '../../support/client.ts';
import { fanline, launchApart } from '../../support/launch.ts';
import { startSecuredServers } from './secured-servers.ts';

let servers;
beforeAll(async () => void (servers = await startSecuredServers()));
afterAll(() => servers.stop());

async function serve(changes = {}) {
  const service = await launchApart([], {
    ...TEST_SETTINGS,
    ...servers.settings,
    LOG_LEVEL: 'debug',
    ...changes,
  });
  onTestFinished(() => service.stop());
  return service;
}

const checksOf = async ({ url }) => (await (await fetch(`${url}/readyz`)).json()).checks;
const ALL_DOWN = { postgres: 'down', redis: 'down', nats: 'down' };

async function signUp({ url }, handle) {
  const token = await signToken(readConfig(TEST_SETTINGS), handle);
  const client = new Client(`${url}/graphql`, { authorization: `Bearer ${token}` });
  const query = `mutation { createAccount(input: { handle: "${handle}" }) { user { id } } }`;
  return Object.assign(client, (await client.ask(query)).createAccount.user);
}

test('a post is delivered through stores that demand TLS and a password, which no log shows', async () => {
  const service = await serve();
  const [reader, author] = [await signUp(service, 'reader'), await signUp(service, 'author')];
  await reader.follow(author);
  await author.postMany('post', 3);
  expect((await fanline(['status', '--wait'], servers.settings)).stdout).toContain('Drained');
  expect(texts(await reader.feed({ first: 1 }))).toEqual(['post 3']);
  expect(await (await fetch(service.metricsUrl)).text()).toContain(`${TIMELINE_READS} 1`);
  expect(service.log).toContain('serving');
  expect(service.log).not.toContain('hush');
});

test('a certificate from an unknown authority is refused', async () => {
  const settings = { ...servers.settings, NODE_EXTRA_CA_CERTS: undefined };
  expect(await fanline(['status'], settings)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('certificate'),
  });
  const service = await serve({
    ...settings,
    DATABASE_URL: servers.settings.DATABASE_URL.replace('verify-full', 'no-verify'),
  });
  expect(await checksOf(service)).toEqual({ ...ALL_DOWN, postgres: 'up' });
});

test('sslmode means what it does to libpq', async () => {
  // The certificate is for localhost, so by this address only a mode that checks no name takes it.
  const base = servers.settings.DATABASE_URL.replace('localhost', '127.0.0.1').split('?')[0];
  const authority = `sslrootcert=${servers.cert}`;
  const MODES = {
    require: 0,
    prefer: 0,
    allow: 0,
    disable: 1,
    [`verify-ca&${authority}`]: 0,
    [`verify-full&${authority}`]: 1,
    'require&sslrootcert=system': 1,
  };
  for (const [mode, expected] of Object.entries(MODES))
    expect([mode, (await fanline(['status'], { DATABASE_URL: `${base}?sslmode=${mode}` })).exitCode]).toEqual(
      [mode, expected],
    );
});

test('a wrong password is refused, and is not repeated in a log or a message', async () => {
  const wrong = (name) => ({ [name]: servers.settings[name].replace('hush', 'hush-wrong') });
  const service = await serve({ ...wrong('REDIS_URL'), ...wrong('NATS_URL') });
  expect(await checksOf(service)).toEqual({ ...ALL_DOWN, postgres: 'up' });
  expect(service.log).toMatch(/WRONGPASS/);
  expect(service.log).toMatch(/Authorization Violation/);
  const { exitCode, stderr } = await fanline(['serve'], {
    ...TEST_SETTINGS,
    ...servers.settings,
    ...wrong('DATABASE_URL'),
    PORT: '0',
  });
  expect(exitCode).toBe(1);
  expect(stderr).toContain('password authentication failed');
  expect(service.log + stderr).not.toContain('hush');
});
