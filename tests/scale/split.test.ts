import { SIGNED_OUT } from '@fanline/platform';
import { describe, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { remoteSource } from '../../gateway/src/sources/remote.ts';
import { SERVICE_KEY, useApp } from '../support/app.ts';
import { Client, texts } from '../support/client.ts';
import { fanline, launchApart, SHIFTED_CLOCK, SUBGRAPH_ROLES } from '../support/launch.ts';
import { open } from '../support/streams.ts';

const app = useApp({ LOG_LEVEL: 'debug' }, { split: true, workers: false });

const direct = (name, client) => new Client(`${app.services[name].url}/graphql`, client?.headers);
const metricsOf = async ({ metricsUrl }) => (await fetch(metricsUrl)).text();
const codeOf = ({ errors }) => errors?.[0].extensions.code;

async function entity(subgraph, client, representation, fields) {
  const query = `query ($all: [_Any!]!) { _entities(representations: $all) { ... on ${representation.__typename} { ${fields} } } }`;
  return (await direct(subgraph, client).ask(query, { all: [representation] }))._entities[0];
}

async function readiness({ url }) {
  const response = await fetch(`${url}/readyz`);
  return { status: response.status, ...(await response.json()).checks };
}

async function launchForTest(role, changes = {}) {
  const service = await launchApart([role], { ...app.settings, ...changes });
  onTestFinished(() => service.stop());
  return service;
}

describe('a subgraph reached directly', () => {
  test('checks the token itself, and trusts no header in its place', async () => {
    const [owner, other] = await app.signUpAll('owner', 'other');
    const me = '{ me { handle } }';
    expect(await direct('users', owner).ask(me)).toEqual({ me: { handle: owner.handle } });
    const badToken = { headers: { authorization: `${owner.headers.authorization}x` } };
    for (const name of SUBGRAPH_ROLES)
      expect(codeOf(await direct(name, badToken).send('{ __typename }')), name).toBe('UNAUTHENTICATED');
    for (const headers of [{}, other.headers]) {
      const actor = { headers: { ...headers, 'fanline-subject': owner.subject } };
      expect(JSON.stringify(await direct('users', actor).send(me))).not.toContain(owner.handle);
    }
    await expect(direct('users', other).suspend(owner)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await expect(direct('posts').post('hello')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  });

  test('takes only the id from a representation, so a forged one opens no private account', async () => {
    const owner = await app.signUp('owner', { isPrivate: true });
    const stranger = await app.signUp('stranger');
    const post = await owner.post('for followers');
    const user = { __typename: 'User', id: owner.id, isPrivate: false, subject: stranger.subject };
    const forged = { __typename: 'Post', id: post.id, text: 'mine', author: { ...user, id: stranger.id } };
    const readAll = async (client) => [
      await entity('posts', client, forged, 'text'),
      await entity('feed', client, forged, 'feedEdge { node { text } }'),
      await entity('posts', client, user, 'posts { edges { node { text } } }'),
      await entity('users', client, user, 'subject followers { edges { cursor } }'),
    ];
    const node = { text: 'for followers' };
    expect(await readAll(owner)).toEqual([
      node,
      { feedEdge: { node } },
      { posts: { edges: [{ node }] } },
      { subject: owner.subject, followers: { edges: [] } },
    ]);
    for (const client of [stranger, app.signedOut])
      expect(await readAll(client)).toEqual([
        null,
        null,
        { posts: null },
        { subject: null, followers: null },
      ]);
  });

  test('gives no suspended account', async () => {
    const [hidden, reader] = await app.signUpAll('hidden', 'reader');
    await app.staff.suspend(hidden);
    const user = { __typename: 'User', id: hidden.id, suspended: false };
    for (const name of ['users', 'posts', 'feed'])
      expect(await entity(name, reader, user, 'handle'), name).toBeNull();
  });
});

test('a subgraph that is down costs only its own fields, also to a gateway started meanwhile', async () => {
  const author = await app.signUp('author');
  await author.post('still here');
  const query = '{ me { handle postCount } }';
  const expectOnlyPostsMissing = async () => {
    const result = await author.send(query);
    expect(result.data).toEqual({ me: { handle: author.handle, postCount: null } });
    expect(codeOf(result)).toBe('UNAVAILABLE');
    expect(texts(await author.feed())).toEqual(['still here']);
  };
  await app.services.posts.stop('SIGKILL');
  await expectOnlyPostsMissing();
  await app.services.gateway.stop();
  await app.services.gateway.start();
  await expectOnlyPostsMissing();
  expect(await readiness(app.services.gateway)).toEqual({
    status: 200,
    users: 'up',
    posts: 'down',
    feed: 'up',
    activity: 'up',
  });
  await app.services.posts.start();
  expect(await author.ask(query)).toEqual({ me: { handle: author.handle, postCount: 1 } });
});

test('a gateway does not start without the address of each subgraph', async () => {
  const { exitCode, stderr } = await fanline(['serve', 'gateway'], { ...app.settings, ACTIVITY_URL: '' });
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('ACTIVITY_URL')]);
});

test('a notice reaches the subscribers of two gateways, each with a feed process of its own', async () => {
  const port = await freePort();
  const [feed, second] = await Promise.all([
    launchForTest('feed', { PORT: String(port) }),
    launchForTest('gateway', { FEED_URL: `http://127.0.0.1:${port}/graphql` }),
    launchForTest('worker'),
  ]);
  const [author, ...readers] = await app.signUpAll('author', 'reader', 'reader');
  for (const reader of readers) await reader.follow(author);
  await app.drain();
  const streams = [app.services.gateway, second].map(({ url }, index) =>
    open(
      'WebSocket',
      { url: `${url}/graphql`, headers: readers[index].headers },
      'subscription { postAdded { node { text author { postCount } } } }',
    ),
  );
  for (const service of [app.services.feed, feed])
    await expect.poll(() => metricsOf(service)).toContain('fanline_feed_listeners 1');
  await author.post('to both');
  for (const { results } of streams)
    await expect
      .poll(() => results[0]?.data.postAdded.node)
      .toEqual({ text: 'to both', author: { postCount: 1 } });
});

test('a stream ends as documented when the feed process is the first to see its token expire', async () => {
  const { url } = await launchForTest('gateway', { ...SHIFTED_CLOCK, CLOCK_BEHIND_MS: '600000' });
  const { subject } = await app.signUp('reader');
  const { headers } = await app.signIn(subject, { seconds: 5 });
  const [socket, events] = ['WebSocket', 'SSE'].map((transport) =>
    open(transport, { url: `${url}/graphql`, headers }, 'subscription { postAdded { cursor } }'),
  );
  await expect.poll(() => socket.ended && events.ended).toBeTruthy();
  expect(socket.ended).toMatchObject({ code: 4403 });
  expect(events.results.map(codeOf)).toEqual(['UNAUTHENTICATED']);
});

test('/readyz says whether the role can do its own job', async () => {
  const nowhere = `127.0.0.1:${await freePort()}`;
  const onlyPostgres = { REDIS_URL: `redis://${nowhere}`, NATS_URL: `nats://${nowhere}` };
  const services = await Promise.all([
    launchForTest('feed', onlyPostgres),
    launchForTest('worker', onlyPostgres),
    launchForTest('users', { DATABASE_URL: `postgres://${nowhere}/none` }),
  ]);
  const ofGateway = Object.fromEntries(
    ['USERS', 'POSTS', 'FEED', 'ACTIVITY'].map((it) => [`${it}_URL`, services[2].url]),
  );
  services.push(await launchForTest('gateway', ofGateway), app.services.users);
  expect(await Promise.all(services.map(readiness))).toEqual([
    { status: 200, postgres: 'up', redis: 'down', nats: 'down' },
    { status: 503, postgres: 'up', redis: 'down', nats: 'down' },
    { status: 503, postgres: 'down', redis: 'up', nats: 'up' },
    { status: 503, users: 'down', posts: 'down', feed: 'down', activity: 'down' },
    { status: 200, postgres: 'up', redis: 'up', nats: 'up' },
  ]);
});

test("a subgraph logs a failure under the client's request id, and no log has a token or post text", async () => {
  const author = await app.signUp('author');
  // Postgres quotes the failing row in such an error.
  await app.sql(`ALTER TABLE posts ADD CONSTRAINT refuse CHECK (length(text) <> 16) NOT VALID`);
  onTestFinished(() => app.sql('ALTER TABLE posts DROP CONSTRAINT refuse'));
  const traced = new Client(app.url, { ...author.headers, 'x-request-id': 'trace-17' });
  await expect(traced.post('a private remark')).rejects.toMatchObject({ code: 'INTERNAL_SERVER_ERROR' });
  await expect.poll(() => app.services.posts.log).toContain('"requestId":"trace-17"');
  const logs = Object.values(app.services)
    .map(({ log }) => log)
    .join('');
  for (const line of logs.trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');
  for (const secret of ['private remark', author.headers.authorization.split('.').at(-1), SERVICE_KEY])
    expect(logs).not.toContain(secret);
});

test('no account and no name that a client chooses makes a new metric series', async () => {
  const series = async () => {
    return (await Promise.all(Object.values(app.services).map(metricsOf))).join('').match(/^fanline_\S+/gm);
  };
  const visit = async (name) => {
    const client = await app.signUp(name);
    await client.post(name);
    await client.ask(`query ${name} { ${name}: feed { headCursor } }`);
    await client.ask(`{ ...${name} } fragment ${name} on Query { me { id } }`);
    await client.send(`{ ${name} }`);
    await client.send(`{ user(id: "${name}", handle: "${name}") { id } }`);
  };
  await visit('first');
  const before = await series();
  expect(before).toContain('fanline_request_seconds_count{field="feed"}');
  await visit('second');
  expect(await series()).toEqual(before);
});

test('several subgraphs in one process each have a path', async () => {
  const service = await launchApart(['users', 'posts'], app.settings);
  onTestFinished(() => service.stop());
  const author = await app.signUp('author');
  const at = (role) => new Client(`${service.url}/${role}/graphql`, author.headers);
  expect(await at('users').ask('{ me { id } }')).toEqual({ me: { id: author.id } });
  expect(await at('posts').post('hello')).toMatchObject({ text: 'hello' });
});

test('a subscription to a hung subgraph ends with UNAVAILABLE', async () => {
  const feed = await launchForTest('feed');
  feed.signal('SIGSTOP');
  const source = remoteSource('feed', `${feed.url}/graphql`, 50);
  await expect(
    source.subscribe({ query: 'subscription { postAdded { cursor } }' }, { id: 'hung', caller: SIGNED_OUT }),
  ).rejects.toMatchObject({ code: 'UNAVAILABLE' });
});
