import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { expect, onTestFinished, test, vi } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { clientAddressBehind } from '../../gateway/src/client-address.ts';
import { signToken } from '../../platform/src/sign-in/sign.ts';
import { isStaffToken } from '../../platform/src/sign-in/staff.ts';
import { createAuthenticator } from '../../platform/src/sign-in/tokens.ts';

const ADMIN = 'fanline:admin';
const JWT_SECRET = 's'.repeat(32);
const bearer = (token) => ({ authorization: `Bearer ${token}` });

test.each([
  ['roles', { roles: ['editor', ADMIN] }, true],
  ['roles', { roles: `editor ${ADMIN}` }, true],
  ['roles', { scope: ADMIN, scp: [ADMIN] }, false],
  ['roles', { roles: { [ADMIN]: false } }, false],
  ['realm_access.roles', { realm_access: { roles: [ADMIN] } }, true],
  ['realm_access.roles', { realm_access: [ADMIN], roles: [ADMIN] }, false],
  ['https://app.example/roles', { 'https://app.example/roles': [ADMIN] }, true],
  ['resource_access.my.app.roles', { resource_access: { 'my.app': { roles: [ADMIN] } } }, true],
  ['none', { none: ADMIN, scope: ADMIN }, false],
])('with STAFF_CLAIM=%s, %j is staff: %s', (STAFF_CLAIM, claims, expected) => {
  expect(isStaffToken(claims, { STAFF_CLAIM }, true)).toBe(expected);
});

test('a staff token is signed with the claim that is set, and never under none', async () => {
  const config = readConfig({ JWT_SECRET, STAFF_CLAIM: 'app.roles' });
  const token = await signToken(config, 'ann', { admin: true });
  expect(await createAuthenticator({ config })(bearer(token))).toMatchObject({ isStaff: true });
  expect(() => signToken({ ...config, STAFF_CLAIM: 'none' }, 'ann', { admin: true })).toThrow('STAFF_CLAIM');
});

test.each([
  [{}, 'JWT_ISSUER and JWT_AUDIENCE'],
  [{ JWT_ISSUER: 'us' }, 'JWT_AUDIENCE'],
  [{ JWT_AUDIENCE: 'none', JWT_SECRET }, 'JWT_ISSUER'],
])('JWKS_URL with only %j is refused for lack of %s', (settings, missing) => {
  const config = readConfig({ JWKS_URL: 'http://127.0.0.1/keys', ...settings });
  expect(() => createAuthenticator({ config })).toThrow(`JWKS_URL needs ${missing},`);
});

test('during a rotation both secrets and both service keys work, and the first secret signs', async () => {
  const [newer, older, other] = ['n', 'o', 'x'].map((letter) => letter.repeat(32));
  const under = (JWT_SECRET) => readConfig({ JWT_SECRET, SERVICE_KEY: JWT_SECRET.toUpperCase() });
  const accepts = (secret, token) =>
    createAuthenticator({ config: under(secret) })(bearer(token)).then(Boolean, ({ message }) => message);
  const both = `${newer}, ${older}`;
  for (const secret of [newer, older])
    for (const token of [await signToken(under(secret), 'ann'), secret.toUpperCase()])
      expect(await accepts(both, token)).toBe(true);
  expect(await accepts(newer, await signToken(under(both), 'ann'))).toBe(true);
  expect(await accepts(both, await signToken(under(other), 'ann'))).toMatch('signature');
  expect(await accepts(both, other.toUpperCase())).toMatch('neither a JWT nor the service key');
});

test('a comma that is left after a rotation is ignored', () => {
  expect(readConfig({ JWT_SECRET: `${JWT_SECRET},` }).JWT_SECRET).toEqual([JWT_SECRET]);
});

test('a secret that holds a comma stays one secret', () => {
  expect(readConfig({ JWT_SECRET: `${JWT_SECRET},more` }).JWT_SECRET).toEqual([`${JWT_SECRET},more`]);
});

test('clocks may differ by 30 seconds, either way', async () => {
  const authenticate = createAuthenticator({ config: readConfig({ JWT_SECRET }) });
  const now = Math.floor(Date.now() / 1000);
  const isAccepted = async (times) => {
    const token = new SignJWT({ sub: 'ann', exp: now + 600, ...times }).setProtectedHeader({ alg: 'HS256' });
    return authenticate(bearer(await token.sign(Buffer.from(JWT_SECRET)))).then(
      ({ expiresAt }) => expiresAt > Date.now(),
      () => false,
    );
  };
  const times = [{ nbf: now + 10 }, { exp: now - 10 }, { nbf: now + 60 }, { exp: now - 60 }];
  expect(await Promise.all(times.map(isAccepted))).toEqual([true, true, false, false]);
});

test('the last good keys serve for a day of failed fetches, which are few and are logged with their cause', async () => {
  const { publicKey, privateKey } = await generateKeyPair('ES256');
  const provider = { status: 200, keys: [await exportJWK(publicKey)], asked: 0 };
  const server = createServer((_request, response) => {
    provider.asked++;
    response.writeHead(provider.status).end(JSON.stringify({ keys: provider.keys }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => (clock.mockRestore(), void server.close()));
  const log = { warn: vi.fn() };
  const authenticate = createAuthenticator({
    config: readConfig({
      JWKS_URL: `http://127.0.0.1:${server.address().port}`,
      JWT_ISSUER: 'us',
      JWT_AUDIENCE: 'none',
    }),
    log,
  });
  // Each token has a signature of its own, so none is known from an earlier check.
  const verdictAt = async (hours) => {
    clock.mockReturnValue(hours * 3_600_000);
    const token = await new SignJWT({ sub: 'ann', iss: 'us', exp: 4e9 })
      .setProtectedHeader({ alg: 'ES256' })
      .sign(privateKey);
    return authenticate(bearer(token)).then(
      ({ subject }) => subject,
      ({ code }) => code,
    );
  };

  expect(await verdictAt(0)).toBe('ann');
  provider.status = 429;
  for (let request = 0; request < 20; request++) expect(await verdictAt(1)).toBe('ann');
  expect([provider.asked, log.warn.mock.calls[0][0].cause]).toEqual([2, expect.stringContaining('429')]);
  expect(await verdictAt(25)).toBe('UNAVAILABLE');
  provider.status = 200;
  expect(await verdictAt(26)).toBe('ann');
  provider.keys = [];
  expect(await verdictAt(27)).toBe('UNAUTHENTICATED');
});

test.each([
  ['203.0.113.7:51234', '203.0.113.7'],
  ['[2001:db8::7]:51234', '2001:db8::7'],
  ['2001:db8::7', '2001:db8::7'],
  ['198.51.100.1, 203.0.113.7:1, 10.0.0.2:443', '203.0.113.7'],
])('behind trusted proxies, X-Forwarded-For: %s is the client %s', (header, client) => {
  const request = { socket: { remoteAddress: '10.0.0.1' }, headers: { 'x-forwarded-for': header } };
  expect([clientAddressBehind(['10.0.0.0/8'])(request), clientAddressBehind([])(request)]).toEqual([
    client,
    '10.0.0.1',
  ]);
});
