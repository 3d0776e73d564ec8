import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { nkeys } from 'nats';
import { expect, onTestFinished, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { fanline, launchApart } from '../support/launch.ts';
import { IS_LONG } from '../support/long.ts';
import { settingsWith, startNats } from './own-servers.ts';

const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');

function signClaims(issuer, subject, nats) {
  const claims = { iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { ...nats, version: 2 } };
  const text = `${encode({ typ: 'JWT', alg: 'ed25519-nkey' })}.${encode(claims)}`;
  return `${text}.${Buffer.from(issuer.sign(Buffer.from(text))).toString('base64url')}`;
}

/** As a hosting provider runs it: users have credentials files, and every stream must have a size limit. */
async function startHostedNats(storageBytes) {
  const [operator, system, account, user] = ['Operator', 'Account', 'Account', 'User'].map((role) =>
    nkeys[`create${role}`](),
  );
  const unlimited = { subs: -1, data: -1, payload: -1 };
  const limits = {
    ...unlimited,
    conn: -1,
    wildcards: true,
    disk_storage: storageBytes,
    streams: 5,
    consumer: 10,
    max_bytes_required: true,
  };
  const server = await startNats(`jetstream { STORE }
    operator: ${signClaims(operator, operator, { type: 'operator' })}
    system_account: ${system.getPublicKey()}
    resolver: MEMORY
    resolver_preload: {
      ${system.getPublicKey()}: ${signClaims(operator, system, { type: 'account' })}
      ${account.getPublicKey()}: ${signClaims(operator, account, { type: 'account', limits })}
    }`);
  const block = (name, text) => `-----BEGIN ${name}-----\n${text}\n------END ${name}------\n\n`;
  const file = join(server.root, 'user.creds');
  await writeFile(
    file,
    block('NATS USER JWT', signClaims(account, user, { type: 'user', ...unlimited })) +
      block('USER NKEY SEED', Buffer.from(user.getSeed()).toString()),
  );
  return settingsWith({ NATS_URL: server.spec.url, NATS_CREDS_FILE: file });
}

const faultsOf = async (settings) => (await fanline(['doctor'], settings)).stdout.match(/^fault .*/gm) ?? [];

test('events are delivered through a NATS that demands a credentials file and a size limit', async () => {
  const app = await startApp({}, { urls: await startHostedNats(2 ** 27), split: false });
  const [, author] = await readerFollowing(app, 'author');
  expect(await author.view(author, 'followerCount')).toEqual({ followerCount: 1 });
});

test.runIf(IS_LONG)(
  'doctor names missing credentials, a bad file, and a limit that the account cannot hold',
  async () => {
    const settings = await startHostedNats(2 ** 24);
    expect(await faultsOf({ ...settings, NATS_CREDS_FILE: '' })).toEqual([
      expect.stringMatching(/Authorization.*NATS_CREDS_FILE/),
    ]);
    expect(await faultsOf({ ...settings, NATS_CREDS_FILE: 'package.json' })).toEqual([
      expect.stringMatching(/NATS_CREDS_FILE must be/),
    ]);
    expect(await faultsOf(settings)).toEqual([expect.stringContaining('set NATS_MAX_BYTES')]);
    expect(await faultsOf({ ...settings, NATS_MAX_BYTES: String(2 ** 23) })).toEqual([]);
  },
);

test('a NATS with no JetStream is down to /readyz, and the log and doctor say why', async () => {
  const settings = await settingsWith({ NATS_URL: (await startNats('')).spec.url, LOG_LEVEL: 'warn' });
  const worker = await launchApart(['worker'], settings);
  onTestFinished(() => worker.stop());
  expect(await (await fetch(`${worker.url}/readyz`)).json()).toMatchObject({
    ready: false,
    checks: { nats: 'down' },
  });
  await expect.poll(() => worker.log).toContain('no JetStream');
  expect(await faultsOf(settings)).toEqual([expect.stringContaining('--jetstream')]);
});
