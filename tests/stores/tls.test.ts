// An address means to Fanline what it means to psql.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { TLSSocket } from 'node:tls';
import { createRuntime, Primary } from '@fanline/platform';
import { afterAll, beforeAll, expect, inject, onTestFinished, test, vi } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { preparePostgres } from '../../cli/src/local/servers.ts';
import { addCertificate } from '../scale/cluster/secured-servers.ts';
import { serverOptions } from '../support/servers.ts';

let options, postgres, files;
beforeAll(async () => {
  options = await serverOptions();
  postgres = await preparePostgres(options);
  files = await addCertificate(postgres, options.root);
  await postgres.start();
});
afterAll(() => postgres.stop().then(() => rm(options.root, { recursive: true })));

/** Whether a pooled connection is encrypted, or why there is none. */
async function isEncrypted(DATABASE_URL) {
  const db = new Primary(createRuntime(readConfig({ DATABASE_URL, LOG_LEVEL: 'silent' })));
  return db
    .query({ text: 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()' })
    .then(([{ ssl }]) => ssl, String)
    .finally(() => db.close());
}

test.each([
  ['', true],
  ['sslmode=disable', false],
  ['sslmode=require&channel_binding=require', true],
  ['sslmode=require&channel_binding=disable', true],
  ['require_auth=scram-sha-256', true],
  ['require_auth=!password,!md5', true],
  ['require_auth=md5', expect.stringContaining('require_auth')],
  ['sslmode=disable&channel_binding=require', expect.stringContaining('channel_binding')],
  ['channel_binding=required', expect.stringContaining('must be require')],
  ['require_auth=!pasword', expect.stringContaining('unknown method')],
  ['sslcrl=revoked.pem', expect.stringContaining('cannot honour sslcrl')],
])('with a server that offers TLS, "%s" gives %s', async (query, expected) => {
  expect(await isEncrypted(`${postgres.spec.url}?${query}`)).toEqual(expected);
});

test('with no sslmode, a server without TLS is taken, unless PGSSLMODE says otherwise', async () => {
  const { DATABASE_URL } = inject('urls');
  expect(await isEncrypted(DATABASE_URL)).toBe(false);
  vi.stubEnv('PGSSLMODE', 'require');
  onTestFinished(() => vi.unstubAllEnvs());
  expect(await isEncrypted(DATABASE_URL)).toMatch('does not support SSL');
});

test("psql's variables for certificates keep no connection from being made that psql would make", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('PGSSLCERT', '/no/such/file');
  vi.stubEnv('PGSSLROOTCERT', files.cert);
  expect([await isEncrypted(inject('urls').DATABASE_URL), await isEncrypted(postgres.spec.url)]).toEqual([
    false,
    true,
  ]);
});

function message(type, body) {
  const head = Buffer.from(`${type}0000`);
  head.writeInt32BE(body.length + 4, 1);
  return Buffer.concat([head, body]);
}
const asks = (code, text = '') =>
  message('R', Buffer.concat([Buffer.from([0, 0, 0, code]), Buffer.from(text)]));
const WELCOME = [asks(0), message('Z', Buffer.from('I'))];
const BOUND = asks(10, 'SCRAM-SHA-256-PLUS\0\0');

/** A server with TLS that answers the first message with these. `heard` is all that it gets after that. */
async function startFalseServer(messages) {
  const server = { heard: '' };
  const [cert, key] = [files.cert, files.key].map((file) => readFileSync(file));
  const listener = createServer((socket) =>
    socket.once('data', () => {
      socket.write('S');
      const secured = new TLSSocket(socket, { isServer: true, cert, key }).on('error', () => {});
      secured.once('data', () => {
        secured.on('data', (bytes) => (server.heard += bytes));
        secured.end(Buffer.concat(messages));
      });
    }),
  );
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  server.url = `postgres://fanline:hush@127.0.0.1:${listener.address().port}/app?sslmode=require`;
  server.close = () => once(listener.close(), 'close');
  return server;
}

test('a false server that asks for the plain password gets it, if the address allows that', async () => {
  const server = await startFalseServer([asks(3)]);
  await isEncrypted(server.url);
  await server.close();
  expect(server.heard).toContain('hush');
});

test.each([
  ['asks for the plain password', [asks(3)], 'channel_binding'],
  ['asks for an MD5 hash', [asks(5, 'salt')], 'channel_binding'],
  ['offers SCRAM without binding', [asks(10, 'SCRAM-SHA-256\0\0')], 'channel_binding'],
  ['asks for nothing', WELCOME, 'channel_binding'],
  ['breaks SCRAM off', [BOUND, ...WELCOME], 'not proved'],
  ['gives a false proof', [BOUND, asks(12, 'v=AAAA'), ...WELCOME], 'SASL'],
  ['starts SCRAM and then asks for the password', [BOUND, asks(3)], 'channel_binding'],
])(
  'with channel_binding=require, a false server that %s gets no password and no query',
  async (_name, messages, fault) => {
    const server = await startFalseServer(messages);
    expect(await isEncrypted(`${server.url}&channel_binding=require`)).toMatch(fault);
    await server.close();
    expect(server.heard).not.toMatch(/hush|md5|SELECT/);
  },
);
