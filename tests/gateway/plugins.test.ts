import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { Report, Trace } from '@apollo/usage-reporting-protobuf';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { Client } from '../support/client.ts';
import { fanline, launchApart, SERVING_ROLES } from '../support/launch.ts';
import { BUILT_COMMAND } from '../support/packed-command.ts';
import { open, sendOver, STREAMS } from '../support/streams.ts';

const app = useApp({}, { split: false });

const manual = readFileSync('docs/apps/extending.md', 'utf8');
const exampleUnder = (heading) => /```js\n([^]*?)```/.exec(manual.slice(manual.indexOf(heading)))[1];
const LOOPBACK_ONLY = `--import ${new URL('../support/loopback-only.js', import.meta.url).href}`;
const GRAPHOS = { APOLLO_KEY: 'service:test:key', APOLLO_GRAPH_REF: 'test@current' };
const WANTS_TRACE = { 'apollo-federation-include-trace': 'ftv1' };

/** The path of a module that finds the checkout's packages. */
function moduleOf(source) {
  const path = `node_modules/.plugins-${randomUUID()}.mjs`;
  writeFileSync(path, source);
  onTestFinished(() => rmSync(path));
  return path;
}

const hooks = (listener) => `import { GraphQLError } from 'graphql';
  export default [{ requestDidStart: async () => ({ ${listener} }) }];`;

/** With a module, it runs the built command, which shares its packages with that. `as` gives a caller's client for it. */
async function serve(source, settings = {}, roles = SERVING_ROLES) {
  const own = { EXECUTOR: 'compiled', LOG_LEVEL: 'info', NODE_OPTIONS: LOOPBACK_ONLY, ...settings };
  if (source) own.APOLLO_PLUGINS = moduleOf(source);
  const service = await launchApart(roles, { ...app.settings, ...own }, source ? BUILT_COMMAND : undefined);
  onTestFinished(() => service.stop());
  const as = ({ headers }, more) => new Client(`${service.url}/graphql`, { ...headers, ...more });
  const listeners = async () =>
    Number(/^fanline_feed_listeners (\d+)/m.exec(await (await fetch(service.metricsUrl)).text())?.[1] ?? 0);
  return Object.assign(service, { as, listeners });
}

describe("the manual's first plugin", () => {
  const source = exampleUnder('## Apollo Server plugins');

  test('sees the operations of every transport, and each notice', async () => {
    const service = await serve(source);
    const [reader, author] = await readerFollowing(app, 'author');
    for (const transport of ['HTTP', ...STREAMS])
      await sendOver(transport, service.as(reader), `query Over${transport} { me { id } }`);
    const { results } = open('SSE', service.as(reader), 'subscription Live { postAdded { node { text } } }');
    await expect.poll(service.listeners).toBe(1);
    await author.post('live');
    await expect.poll(() => results).toEqual([{ data: { postAdded: { node: { text: 'live' } } } }]);
    const seen = () =>
      service.log
        .match(/^.*"answered".*$/gm)
        .map((line) => JSON.parse(line))
        .map(({ operationName, transport, subject }) => [operationName, transport, subject]);
    await expect.poll(seen).toEqual([
      ['OverHTTP', 'http', reader.subject],
      ['OverWebSocket', 'websocket', reader.subject],
      ['OverSSE', 'sse', reader.subject],
      ['Live', 'sse', reader.subject],
      ['Live', 'notice', reader.subject],
    ]);
  });

  test('refuses an operation on every transport, and sets a status and a header', async () => {
    const client = (await serve(source)).as(await app.signUp());
    for (const transport of ['HTTP', ...STREAMS])
      expect((await sendOver(transport, client, 'query OldFeed { me { id } }')).errors).toEqual([
        { message: 'Update the app', extensions: { code: 'TOO_OLD' } },
      ]);
    expect((await client.send('query OldFeed { me { id } }')).status).toBe(410);
    for (const accept of ['application/json', 'text/event-stream']) {
      const response = await fetch(`${client.url}?query={me{id}}`, { headers: { accept } });
      expect(response.headers.get('x-region')).toBe('eu');
    }
  });
});

test("a plugin's own failure is hidden from the client, and leaves no subscription open", async () => {
  const service = await serve(
    hooks(`didResolveOperation: async ({ operationName }) => { if (operationName === 'Early') throw new Error('a secret'); },
      willSendResponse: async ({ operationName }) => { if (operationName === 'Late') throw new Error('a secret'); }`),
    { NODE_ENV: 'development' },
  );
  const client = service.as(await app.signUp());
  const errors = [{ message: 'Internal error', extensions: { code: 'INTERNAL_SERVER_ERROR' } }];
  for (const name of ['Early', 'Late']) {
    expect(await client.send(`query ${name} { me { id } }`)).toEqual({ status: 500, errors });
    expect(await sendOver('SSE', client, `subscription ${name} { postAdded { cursor } }`)).toEqual({
      errors,
    });
  }
  await expect.poll(service.listeners).toBe(0);
  expect(service.log).toContain('a secret');
});

test('willResolveField sees each field, also of an operation that has been compiled', async () => {
  const service = await serve(
    hooks(`executionDidStart: async ({ request, contextValue }) => request.http.headers.has('x-watch')
        ? { willResolveField: ({ info }) => void (contextValue.fields ??= []).push(info.fieldName) } : undefined,
      willSendResponse: async ({ response, contextValue: { fields } }) => { response.body.singleResult.extensions = { fields }; }`),
  );
  const user = await app.signUp();
  const data = { me: { handle: user.handle, postCount: 0 } };
  for (const isWatched of [false, false, false, true, false, true]) {
    const client = service.as(user, isWatched && { 'x-watch': 'yes' });
    expect(
      await sendOver(isWatched ? 'HTTP' : 'WebSocket', client, '{ me { handle postCount } }'),
    ).toMatchObject({
      data,
      extensions: isWatched ? { fields: ['me', 'handle', 'postCount'] } : {},
    });
  }
});

test("the manual's response cache keeps each caller's answers to that caller, on every transport", async () => {
  const service = await serve(exampleUnder('### A response cache').replace('Age: 5', 'Age: 500'));
  const [first, second] = await app.signUpAll('first', 'second');
  const bioOf = async (caller, transport = 'HTTP') =>
    (await sendOver(transport, service.as(caller), '{ me { bio } }')).data.me?.bio;
  await Promise.all([first.update({ bio: 'first' }), second.update({ bio: 'second' })]);
  expect(await bioOf(first, 'WebSocket')).toBe('first');
  await first.update({ bio: 'changed' });
  expect([await bioOf(app.signedOut), await bioOf(second), await bioOf(first)]).toEqual([
    undefined,
    'second',
    'first',
  ]);
  const { headers } = await fetch(`${service.url}/graphql?query={me{id}}`, { headers: first.headers });
  expect(headers.get('cache-control')).toBe('max-age=500, private');
  expect(headers.get('vary')).toBe('authorization, fanline-subject');
});

test.each([
  ['is missing', null, 'Cannot find module'],
  ['throws', 'throw new Error("no licence")', 'no licence'],
  ['exports no list', 'export default {}', 'must be a list'],
  ['lists a function', 'export default [{}, () => ({})]', 'item 2 is not a plugin'],
  ['fails to start', 'export default [{ serverWillStart() { throw new Error("no key"); } }]', 'no key'],
])('a module that %s stops the start with one line', async (_fault, source, cause) => {
  const APOLLO_PLUGINS = source ? moduleOf(source) : 'missing.mjs';
  const { exitCode, stderr } = await fanline(['serve'], { ...app.settings, PORT: '0', APOLLO_PLUGINS });
  expect([exitCode, stderr]).toEqual([1, expect.stringMatching(`^.*APOLLO_PLUGINS: .*${cause}.*$`)]);
});

test.each([
  ['with no plugins', null, { APOLLO_GRAPH_VARIANT: 'at odds with the ref' }, SERVING_ROLES],
  ['beside a plugin', 'export default [{}]', {}, SERVING_ROLES],
  ['in a subgraph', 'export default [{}]', {}, ['users']],
])("Apollo's variables turn no reporting on %s", async (_case, source, more, roles) => {
  const service = await serve(source, { ...GRAPHOS, APOLLO_SCHEMA_REPORTING: 'true', ...more }, roles);
  expect(await service.as(app.signedOut).ask('{ me { id } }')).toEqual({ me: null });
  // A usage report would be sent at the stop, and schema reporting logs its start.
  expect(await service.stop()).toBe(0);
  expect(service.log).not.toMatch(/stopped a connection|reporting/i);
});

test('usage reporting that the module asks for has the fields of local and of remote subgraphs', async () => {
  const traces = {};
  const collector = createServer((request, response) => {
    void buffer(request).then((body) => {
      Object.assign(traces, Report.decode(gunzipSync(body)).toJSON().tracesPerQuery);
      response.end('{}');
    });
  });
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void collector.close());
  const options = `fieldLevelInstrumentation: 1, sendTraces: false, endpointUrl: 'http://127.0.0.1:${collector.address().port}'`;
  const source = exampleUnder('### Usage reporting').replace('fieldLevelInstrumentation: 0.01', options);
  const posts = await serve(null, {}, ['posts']);
  const roles = SERVING_ROLES.filter((role) => role !== 'posts');
  const gateway = await serve(source, { ...GRAPHOS, POSTS_URL: `${posts.url}/graphql` }, roles);
  const client = gateway.as(await app.signUp());
  await client.ask('query Local { me { handle } }');
  expect(await client.send('query Remote { me { postCount } }')).toEqual({
    status: 200,
    data: { me: { postCount: 0 } },
  });
  await gateway.stop();
  const timedIn = (name) =>
    Object.entries(traces).find(([key]) => key.startsWith(`# ${name}`))[1].statsWithContext[0].perTypeStat
      .User.perFieldStat;
  expect(timedIn('Local')).toHaveProperty('handle');
  expect(timedIn('Remote')).toHaveProperty('postCount');
});

describe('a federated trace', () => {
  test('comes from a subgraph when asked for, and has no text of an error', async () => {
    const service = await serve(null, {}, ['posts']);
    const author = await app.signUp('author');
    await app.sql('ALTER TABLE posts ADD CONSTRAINT hidden_rule CHECK (length(text) <> 16) NOT VALID');
    onTestFinished(() => app.sql('ALTER TABLE posts DROP CONSTRAINT hidden_rule'));
    const query = 'mutation { createPost(input: { text: "a private remark" }) { post { id } } }';
    expect(await service.as(author).send(query)).not.toHaveProperty('extensions');
    const { errors, extensions } = await service.as(author, WANTS_TRACE).send(query);
    expect(errors).toMatchObject([{ message: 'Internal error' }]);
    const bytes = Buffer.from(extensions.ftv1, 'base64');
    expect(Trace.decode(bytes).root.child).toMatchObject([
      { responseName: 'createPost', type: 'CreatePostPayload!', error: [{ message: '<masked>' }] },
    ]);
    expect(bytes.toString()).not.toMatch(/hidden_rule|private remark/);
  });

  test('is not given by the gateway, and neither is a query plan', async () => {
    const headers = { ...WANTS_TRACE, 'apollo-query-plan-experimental': 'yes' };
    for (const query of ['{ me { id } }', '{ me { id } __schema { description } }'])
      expect(Object.keys(await new Client(app.url, headers).send(query))).toEqual(['status', 'data']);
  });
});
