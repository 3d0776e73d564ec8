import { once } from 'node:events';
import { createServer } from 'node:http';
import { exportJWK, exportSPKI, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { App } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { launchHere, SERVING_ROLES } from '../support/launch.ts';
import { sendOver } from '../support/streams.ts';

const CLAIMS = { sub: 'someone', iss: 'https://issuer.test', aud: 'fanline', exp: 4_000_000_000 };
const keys = {
  old: await generateKeyPair('RS256'),
  new: await generateKeyPair('ES256'),
  stranger: await generateKeyPair('RS256'),
};
const ALGORITHMS = { old: 'RS256', new: 'ES256', stranger: 'RS256' };
const keyServer = { published: ['old'], isUp: true };
const server = createServer((_request, response) => {
  const published = keyServer.published.map(async (kid) => ({
    ...(await exportJWK(keys[kid].publicKey)),
    kid,
  }));
  void Promise.all(published).then((set) =>
    response.writeHead(keyServer.isUp ? 200 : 500).end(JSON.stringify({ keys: set })),
  );
});

const app = new App();
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const JWKS_URL = `http://127.0.0.1:${server.address().port}/keys`;
  await app.start(
    { JWT_SECRET: '', JWKS_URL, JWT_ISSUER: CLAIMS.iss, JWT_AUDIENCE: `${CLAIMS.aud},mobile` },
    { workers: false },
  );
});
afterAll(() => app.stop().then(() => server.close()));

const sign = (claims = {}, name = 'old', kid = name) =>
  new SignJWT({ ...CLAIMS, ...claims })
    .setProtectedHeader({ alg: ALGORITHMS[name], kid })
    .sign(keys[name].privateKey);
const withSecret = (secret, claims) =>
  new SignJWT({ ...CLAIMS, ...claims })
    .setProtectedHeader({ alg: 'HS256', kid: 'old' })
    .sign(new TextEncoder().encode(secret));
const holding = (token) => new Client(app.url, { authorization: `Bearer ${token}` });
const statusFor = async (token) => (await holding(token).send('{ me { id } }')).status;

const REFUSED = {
  'another issuer': () => sign({ iss: 'https://other.test' }),
  'another audience': () => sign({ aud: 'other' }),
  'another audience, and ours as its client': () => sign({ aud: 'other', client_id: 'fanline' }),
  'no audience and another client': () => sign({ aud: undefined, client_id: 'other' }),
  'another audience, and ours as its party': () => sign({ aud: 'other', azp: 'fanline' }),
  'no audience and another party': () => sign({ aud: undefined, azp: 'other' }),
  'neither an audience nor a client': () => sign({ aud: undefined }),
  'no expiry': () => sign({ exp: undefined }),
  'an expiry in the past': () => sign({ exp: 1000 }),
  'no subject': () => sign({ sub: undefined }),
  'a subject that cannot be stored': () => sign({ sub: 'a\0' }),
  "a stranger's signature": () => sign({}, 'stranger', 'old'),
  'no algorithm': () => new UnsecuredJWT(CLAIMS).encode(),
  'the public key as its secret': async () => withSecret(await exportSPKI(keys.old.publicKey)),
  'the word undefined as its secret': () => withSecret('undefined'),
  'no structure': () => 'nonsense',
};

test.each(Object.keys(REFUSED))('a token with %s is refused, on HTTP and on a socket', async (fault) => {
  const client = holding(await REFUSED[fault]());
  expect(await client.send('{ me { id } }')).toMatchObject({
    status: 401,
    errors: [{ extensions: { code: 'UNAUTHENTICATED' } }],
  });
  expect((await sendOver('WebSocket', client, '{ me { id } }')).closed.code).toBe(4403);
});

test('a token that was accepted is refused once it has expired', async () => {
  const token = await sign({ exp: Math.ceil(Date.now() / 1000) + 3 });
  expect(await statusFor(token)).toBe(200);
  await expect.poll(() => statusFor(token)).toBe(401);
});

test('the audience may be one of a list, or the client_id or azp of a token with none', async () => {
  for (const claims of [
    { aud: ['other', 'fanline'] },
    { aud: 'mobile' },
    { aud: undefined, client_id: 'fanline' },
    { aud: undefined, azp: 'fanline' },
  ])
    expect(await statusFor(await sign(claims))).toBe(200);
});

async function startGateway(changes) {
  const gateway = await launchHere(SERVING_ROLES, { ...app.settings, ...changes });
  onTestFinished(() => gateway.stop());
  return async (token) =>
    (
      await new Client(`${gateway.url}/graphql`, { authorization: `Bearer ${await token}` }).ask(
        '{ caller { isStaff } }',
      )
    ).caller.isStaff;
}

test("without STAFF_CLAIM, the admin scope makes staff only in the app's own tokens", async () => {
  const secret = 's'.repeat(32);
  const isStaff = await startGateway({ JWT_SECRET: secret });
  const scopes = [
    { scope: 'read fanline:admin' },
    { scp: ['fanline:admin'] },
    { scope: 'fanline:administrator' },
    {},
  ];
  const verdicts = (signer) => Promise.all(scopes.map((claims) => isStaff(signer(claims))));
  expect(await verdicts((claims) => sign(claims))).toEqual([false, false, false, false]);
  expect(await verdicts((claims) => withSecret(secret, claims))).toEqual([true, true, false, false]);
});

test("with STAFF_CLAIM, a provider's token can be staff", async () => {
  const isStaff = await startGateway({ STAFF_CLAIM: 'scope' });
  expect(await isStaff(sign({ scope: 'openid fanline:admin' }))).toBe(true);
});

test('with JWT_AUDIENCE=none, a token needs no audience but still the issuer', async () => {
  const isStaff = await startGateway({ JWT_AUDIENCE: 'none' });
  expect(await isStaff(sign({ aud: undefined }))).toBe(false);
  await expect(isStaff(sign({ aud: undefined, iss: 'other' }))).rejects.toThrow('"iss"');
});

test('keys rotate with no restart, and a key server that is down is UNAVAILABLE rather than a bad token', async () => {
  const token = await sign({}, 'new');
  expect(await statusFor(token)).toBe(401);
  keyServer.isUp = false;
  await expect.poll(() => statusFor(token)).toBe(503);
  Object.assign(keyServer, { isUp: true, published: ['new'] });
  await expect.poll(() => statusFor(token)).toBe(200);
  expect(await statusFor(await sign({ sub: 'unseen' }, 'old'))).toBe(401);
});
