import { hash } from 'node:crypto';
import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { getIntrospectionQuery } from 'graphql';
import { auditServer } from 'graphql-http';
import { createClient } from 'graphql-ws';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { WebSocket } from 'ws';
import { Admission } from '../../gateway/src/limits/admission.ts';
import { startApp, useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { launchApart, until } from '../support/launch.ts';
import { IS_LONG } from '../support/long.ts';
import { open, sendOver, STREAMS } from '../support/streams.ts';

const app = useApp({
  MAX_SOCKETS_PER_ACCOUNT: '3',
  MAX_SUBSCRIPTIONS_PER_ACCOUNT: '2',
  CORS_ORIGINS: 'https://app.test',
});
const times = (count, text) => Array.from({ length: count }, (_, index) => text(index)).join(' ');
const nested = (first, inner = 'id') => `following(first: ${first}) { edges { node { ${inner} } } }`;
const post = (body, headers = {}) =>
  fetch(app.url, { method: 'POST', headers: { 'content-type': 'application/json', ...headers }, body });

const TOO_MUCH = {
  tokens: [`{ me { ${times(5001, () => 'id')} } }`],
  levels: [
    `{ me { ${Array(7)
      .fill(1)
      .reduce((inner) => nested(1, inner), 'id')} } }`,
  ],
  aliases: [`{ me { ${times(101, (index) => `a${index}: id`)} } }`],
  repeats: [`{ me { ${times(101, () => 'id')} } }`],
  'fields, with fragments': [
    `{ ...F0 } ${times(18, (index) => `fragment F${index} on Query { a { ...F${index + 1} } b { ...F${index + 1} } }`)}`,
  ],
  'nested too deeply|tokens': [`{ user(id: ${'['.repeat(20_000)}) { id } }`],
  'costs \\d+ and': [`{ me { ${nested(100, nested(100))} } }`],
  'operation costs': [
    `query ($n: Int, $m: Int = 100) { me { ${nested('$n', '...More')} } } fragment More on User { ${nested('$m')} }`,
    { n: 100 },
  ],
  'smaller or fewer': [
    `{ me { ${nested(100, 'following { edges { node { followers { edges { cursor } } } } }')} } }`,
  ],
};

describe.each(['HTTP', ...STREAMS])('over %s', (transport) => {
  test.each(Object.keys(TOO_MUCH))(
    'an operation past a limit is refused with its cause: %s',
    async (cause) => {
      const { errors, data } = await sendOver(transport, app.staff, ...TOO_MUCH[cause]);
      expect([data, errors]).toEqual([
        undefined,
        [{ message: expect.stringMatching(cause), extensions: { code: 'LIMIT_EXCEEDED' } }],
      ]);
    },
  );

  test('introspection and a rich feed of 100 pass', async () => {
    const user = await app.signUp();
    const author = `id handle displayName avatar { url } followerCount relationship { following } followersYouKnow(first: 3) { edges { node { handle } } }`;
    const feed = `{ feed(first: 100) { edges { cursor node { id text createdAt media { url } author { ${author} } } } } }`;
    for (const query of [
      getIntrospectionQuery({ inputValueDeprecation: true, schemaDescription: true }),
      feed,
    ]) {
      expect((await sendOver(transport, user, query)).errors).toBeUndefined();
    }
  });

  test('an error has a code and nothing of the insides', async () => {
    const { errors } = await sendOver(
      transport,
      app.staff,
      'query ($first: Int) { searchUsers(prefix: "", first: $first) { edges { cursor } } }',
      { first: 'x' },
    );
    expect(errors.map((error) => error.extensions)).toEqual([{ code: 'BAD_USER_INPUT', field: 'first' }]);
  });
});

test('an unexpected failure reaches the client with no SQL and no stack', async () => {
  const own = await startApp({ LOG_LEVEL: 'silent' });
  const user = await own.signUp();
  await own.sql('ALTER TABLE posts RENAME TO gone');
  for (const query of [
    '{ feed { headCursor } }',
    'mutation { createPost(input: { text: "x" }) { post { id } } }',
  ]) {
    expect((await user.send(query)).errors).toEqual([
      {
        message: 'Internal error',
        path: [expect.any(String)],
        extensions: { code: 'INTERNAL_SERVER_ERROR' },
      },
    ]);
  }
});

test('a body that is too large or malformed gets a GraphQL error, and a socket that sends one is closed', async () => {
  const large = ['query ($id: ID!) { node(id: $id) { id } }', { id: 'x'.repeat(140_000) }];
  expect(await app.staff.send(...large)).toMatchObject({
    status: 413,
    errors: [{ extensions: { code: 'LIMIT_EXCEEDED' } }],
  });
  expect((await sendOver('WebSocket', app.staff, ...large)).closed.code).toBe(1009);
  for (const body of [
    '{',
    '',
    'null',
    '[]',
    '[{"query":"{me{id}}"}]',
    '{"query":1}',
    '{"query":"{me{id}}","variables":1}',
  ]) {
    for (const accept of ['application/json', 'text/event-stream']) {
      const response = await post(body, { accept });
      expect([body, response.status, (await response.json()).errors.length]).toEqual([body, 400, 1]);
    }
  }
});

// Apollo Server has other words, codes or statuses for these.
test.each([
  [{}, 400, 'BAD_REQUEST', 'The request needs a `query` or a `persistedQuery` extension'],
  [
    { extensions: '{"persistedQuery":{"version":2}}' },
    400,
    'BAD_REQUEST',
    'Unsupported persisted query version',
  ],
  [
    { query: '{me{id}}', extensions: '{"persistedQuery":{"version":1}}' },
    400,
    'BAD_REQUEST',
    'provided sha does not match query',
  ],
  [
    { extensions: '{"persistedQuery":{"version":1}}' },
    200,
    'PERSISTED_QUERY_NOT_FOUND',
    'PersistedQueryNotFound',
  ],
  [{ query: 'mutation{unknown}' }, 405, 'BAD_REQUEST', 'A GET request may hold a query, but not a mutation'],
  [
    { query: 'mutation{__typename}' },
    405,
    'BAD_REQUEST',
    'A GET request may hold a query, but not a mutation',
  ],
  [
    { query: '{me{id}}', operationName: 'A' },
    400,
    'OPERATION_RESOLUTION_FAILURE',
    'Unknown operation named "A".',
  ],
])('a GET with %j is refused with status %i', async (params, status, code, message) => {
  // A document that a POST has put in the cache takes another path.
  await post(JSON.stringify(params));
  const response = await fetch(`${app.url}?${new URLSearchParams(params).toString()}`);
  expect([response.status, response.headers.get('cache-control'), await response.json()]).toEqual([
    status,
    'no-store',
    { errors: [{ message, extensions: { code } }] },
  ]);
});

test('each bad variable gets an error of its own', async () => {
  const { status, errors } = await app.staff.send(
    'query ($a: ID!, $b: ID!) { post(id: $a) { id } node(id: $b) { id } }',
  );
  expect([status, errors.map(({ extensions }) => extensions.field)]).toEqual([400, ['a', 'b']]);
});

test('a GET never mutates', async () => {
  const user = await app.signUp();
  for (const accept of ['application/json', 'text/event-stream']) {
    const response = await fetch(
      `${app.url}?query=${encodeURIComponent('mutation { deleteAccount { deletedId } }')}`,
      { headers: { ...user.headers, accept } },
    );
    expect(response.ok).toBe(false);
  }
  expect(await user.ask('{ me { id } }')).toEqual({ me: { id: user.id } });
});

test('sockets and subscriptions are limited for each account, and come free again', async () => {
  const [user, other] = await app.signUpAll('user', 'other');
  const subscription = 'subscription { postAdded { cursor } }';
  const streams = [1, 2].map(() => open('WebSocket', user, subscription));
  await expect.poll(() => app.metric('fanline_feed_listeners')).toBe(2);
  for (const transport of STREAMS)
    expect((await sendOver(transport, user, subscription)).errors[0].extensions.code).toBe('LIMIT_EXCEEDED');

  const sockets = [1, 2, 3, 4].map(() =>
    createClient({
      url: app.url.replace('http', 'ws'),
      webSocketImpl: WebSocket,
      connectionParams: other.headers,
      lazy: false,
      retryAttempts: 0,
      onNonLazyError: (close) => closes.push(close),
    }),
  );
  const closes = [];
  await until(() => closes.length > 0);
  expect(closes).toMatchObject([{ code: 1013, reason: expect.stringContaining('LIMIT_EXCEEDED') }]);
  await Promise.allSettled(sockets.map(async (socket) => socket.dispose()));

  streams[0].close();
  await expect.poll(() => app.metric('fanline_feed_listeners')).toBe(1);
  open('SSE', user, subscription);
  await expect.poll(() => app.metric('fanline_feed_listeners')).toBe(2);
});

test('requests are limited by account or address, and only a trusted proxy may name the address', async () => {
  const own = await startApp({ RATE_LIMITS: 'on', REQUESTS_PER_MINUTE: '3' });
  const behindProxy = await own.launchGateway({ TRUSTED_PROXIES: '127.0.0.0/8' });
  const statuses = async (clients) =>
    (await Promise.all(clients.map((client) => client.send('{ me { id } }'))))
      .map(({ status }) => status)
      .toSorted();
  const fourAddresses = (url) =>
    [1, 2, 3, 4].map((host) => new Client(url, { 'x-forwarded-for': `192.0.2.${host}` }));
  expect(await statuses(fourAddresses(own.url))).toEqual([200, 200, 200, 429]);
  expect(
    await statuses(fourAddresses(`${behindProxy.url}/graphql`)).finally(() => behindProxy.stop()),
  ).toEqual([200, 200, 200, 200]);
  const user = await own.signIn('user');
  expect(await statuses([user, user])).toEqual([200, 200]);
  expect((await sendOver('WebSocket', user, '{ me { id } }')).errors[0].extensions).toEqual({
    code: 'RATE_LIMITED',
    retryAfterSeconds: expect.any(Number),
  });
  expect(await statuses(Array(4).fill(own.staff))).toEqual([200, 200, 200, 200]);
});

test('past MAX_IN_FLIGHT, a request is refused while the others go on', async () => {
  const own = await startApp({ MAX_IN_FLIGHT: '1' });
  const author = await own.signUp();
  await author.post('first');
  const holder = await own.pool.connect();
  await holder.query('BEGIN');
  await holder.query('SELECT FROM post_counts WHERE user_id = $1 FOR UPDATE', [author.rowId]);
  const held = author.post('held');
  await until(
    async () =>
      (
        await own.sql(
          'SELECT FROM pg_stat_activity WHERE datname = current_database() AND query LIKE $1 AND state = $2',
          '%INSERT INTO post_counts%',
          'active',
        )
      ).length > 0,
  );
  // Even a document that would fail its validation is refused first, since validating is work too.
  const refused = [await author.send('{ me { id } }'), await author.send('{ noSuchField }')];
  await holder.query('COMMIT').finally(() => holder.release());
  expect([refused, await held]).toMatchObject([
    Array(2).fill({ status: 503, errors: [{ extensions: { code: 'UNAVAILABLE' } }] }),
    { text: 'held' },
  ]);
});

test('CORS admits the listed origins alone', async () => {
  const allowed = async (origin) =>
    (
      await fetch(app.url, {
        method: 'OPTIONS',
        headers: { origin, 'access-control-request-method': 'POST' },
      })
    ).headers.get('access-control-allow-origin');
  expect([await allowed('https://app.test'), await allowed('https://other.test')]).toEqual([
    'https://app.test',
    null,
  ]);
});

test('a persisted query is asked for once and then served by its hash, under the same limits', async () => {
  const send = async (query, body) =>
    (
      await post(
        JSON.stringify({
          ...body,
          extensions: { persistedQuery: { version: 1, sha256Hash: hash('sha256', query) } },
        }),
      )
    ).json();
  const query = `query ($n: Int) { me { ${nested('$n', nested('$n'))} } }`;
  expect((await send(query, {})).errors[0].extensions.code).toBe('PERSISTED_QUERY_NOT_FOUND');
  expect(await send(query, { query, variables: { n: 1 } })).toEqual({ data: { me: null } });
  expect(await send(query, { variables: { n: 2 } })).toEqual({ data: { me: null } });
  expect((await send(query, { variables: { n: 100 } })).errors[0].extensions.code).toBe('LIMIT_EXCEEDED');
});

describe('a mutation sent by its hash', () => {
  const query = 'mutation { updateAccount(input: { bio: "by hash" }) { user { bio } } }';
  const extensions = { persistedQuery: { version: 1, sha256Hash: hash('sha256', query) } };

  test.runIf(!process.env.TEST_SHAPE).each(['application/json', 'text/event-stream'])(
    'is not shed as a query (%s)',
    async (accept) => {
      const { headers } = await app.signUp();
      await post(JSON.stringify({ query, extensions }), headers);
      const queued = vi.spyOn(Admission.prototype, 'awaitTurn');
      onTestFinished(() => queued.mockRestore());
      expect(await (await post(JSON.stringify({ extensions }), { ...headers, accept })).text()).toContain(
        'by hash',
      );
      expect(queued).not.toHaveBeenCalled();
      await post(JSON.stringify({ query: '{ me { id } }' }), headers);
      expect(queued).toHaveBeenCalledOnce();
    },
  );

  test.each(['application/json', 'text/event-stream'])('is refused in a GET (%s)', async (accept) => {
    await post(JSON.stringify({ query, extensions }), (await app.signUp()).headers);
    const user = await app.signUp();
    const url = `${app.url}?extensions=${encodeURIComponent(JSON.stringify(extensions))}`;
    expect((await fetch(url, { headers: { ...user.headers, accept } })).ok).toBe(false);
    expect(await user.view(user, 'bio')).toEqual({ bio: null });
  });
});

test('the GraphQL-over-HTTP audit finds no failed MUST', async () => {
  const musts = (await auditServer({ url: app.url })).filter(({ name }) => name.startsWith('MUST'));
  expect(musts.length).toBeGreaterThan(10);
  expect(musts.filter(({ status }) => status !== 'ok').map(({ name }) => name)).toEqual([]);
});

test('a request that offers an upgrade to HTTP/2 is answered as any other', async () => {
  const headers = {
    'content-type': 'application/json',
    connection: 'Upgrade, HTTP2-Settings',
    upgrade: 'h2c',
  };
  const [response] = await once(
    httpRequest(app.url, { method: 'POST', headers }).end('{"query": "{ me { id } }"}'),
    'response',
  );
  expect(await textOf(response)).toBe('{"data":{"me":null}}');
});

test.runIf(IS_LONG)('documents that are padded with comments do not fill the heap', async () => {
  const service = await launchApart([], { ...app.settings, NODE_OPTIONS: '--max-old-space-size=200' });
  onTestFinished(() => service.stop());
  const client = new Client(`${service.url}/graphql`);
  for (let copy = 0; copy < 80; copy++)
    expect(await client.ask(`query Copy${copy} { me { id } } ${'#\n'.repeat(40_000)}`)).toEqual({ me: null });
});
