import { startTracer, workOn } from '@fanline/platform';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { SUBSCRIBERS } from '../../cli/src/features.ts';
import { startReceiver } from '../support/activity.ts';
import { startAdded } from '../support/added.ts';
import { useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';
import { startCollector } from '../support/collector.ts';
import { launchApart, SERVING_ROLES } from '../support/launch.ts';
import { IS_LONG } from '../support/long.ts';
import { CALLERS_SPAN, inNewTrace, pathsIn } from '../support/traces.ts';

const collector = await startCollector();
// These hooks run last first, so the app sends its last spans before the collector stops.
afterAll(() => collector.stop());
const app = useApp({
  ...collector.settings,
  OTEL_SERVICE_NAME: 'social',
  OTEL_RESOURCE_ATTRIBUTES: 'region=north%20east',
  OTEL_EXPORTER_OTLP_HEADERS: 'x-api-key=a%20key==',
  // Only a request with a sampled parent is traced, which keeps the set-up of each test out of the collector.
  OTEL_TRACES_SAMPLER: 'parentbased_always_off',
  FANOUT_THRESHOLD: '20',
  CORS_ORIGINS: 'https://app.example',
});

const traced = (client, options) => inNewTrace(client, { url: app.url, ...options });
const spansOf = ({ traceId }) => collector.spans.filter((span) => span.traceId === traceId);
const named = (client, name) => spansOf(client).filter((span) => span.name === name);

const expectPaths = (client, paths) =>
  expect.poll(() => pathsIn(spansOf(client))).toEqual(expect.arrayContaining(paths));

const storedTraces = async () =>
  (await app.sql('SELECT traceparent FROM outbox ORDER BY id')).map(({ traceparent }) => traceparent);

/** Does what a worker does, with all of the outbox in one batch, until no event is left. */
async function workOffInBatches() {
  const tracer = await startTracer(app.platform, ['worker']);
  const platform = { ...app.platform, tracer };
  const pending = () => app.sql('SELECT user_id AS "userId", id FROM outbox');
  for (let keys = await pending(); keys.length > 0; keys = await pending())
    await workOn(platform, SUBSCRIBERS, keys);
  await tracer.stop();
}

async function otherGateway(changes) {
  const gateway = await app.launchGateway(changes);
  onTestFinished(() => gateway.stop());
  return Object.assign(gateway, { endpoint: `${gateway.url}/graphql` });
}

test("a post's trace runs from the caller to its delivery and its webhook, and holds nothing private", async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  await fan.follow(author);
  await app.pauseWorkers();
  const receiver = await startReceiver();
  await app.startWorkers(receiver.settings);
  onTestFinished(() => app.stopWorkers());
  await expect.poll(() => app.sql('SELECT FROM webhook_receivers')).toHaveLength(1);

  const caller = traced(author);
  await caller.ask('mutation PrivateName { createPost(input: { text: "private words" }) { post { id } } }');
  await expectPaths(caller, [
    'mutation createPost > fan-out post.created > deliver post',
    'mutation createPost > append-to-log post.created > webhook post.created',
  ]);
  expect(named(caller, 'deliver post')[0]).toMatchObject({
    attributes: { 'fanline.delivery': 'pushed', 'fanline.followers': 1 },
    resource: { 'service.name': 'social', region: 'north east', 'fanline.roles': 'worker' },
  });
  const request = receiver.requests.find(({ type }) => type === 'post.created');
  const [{ spanId }] = named(caller, 'webhook post.created');
  expect(request.headers.traceparent).toBe(`00-${caller.traceId}-${String(spanId)}-01`);
  expect(request.body).not.toContain(caller.traceId);

  expect(collector.requests[0]).toMatchObject({ url: '/v1/traces', headers: { 'x-api-key': 'a key==' } });
  const sent = collector.requests.map(({ body }) => body).join();
  const token = author.headers.authorization.split(' ')[1];
  for (const secret of ['private words', 'PrivateName', author.subject, token, new URL(receiver.url).host])
    expect(sent).not.toContain(secret);
});

test('follows in one batch each keep their own trace, through the events that they lead to', async () => {
  const [star, ...fans] = await app.signUpAll('star', 'first', 'second', 'unsampled');
  await app.pauseWorkers();
  const callers = [traced(fans[0]), traced(fans[1]), traced(fans[2], { flags: '00' })];
  for (const caller of callers) await caller.follow(star);
  expect(await storedTraces()).toEqual([
    expect.stringContaining(callers[0].traceId),
    expect.stringContaining(callers[1].traceId),
    null,
  ]);
  await workOffInBatches();

  const indexed = 'mutation follow > follower-index follow.started';
  for (const caller of callers.slice(0, 2)) {
    await expectPaths(caller, [
      'mutation follow > append-to-log follow.started',
      `${indexed} > drop-timeline follow.indexed`,
      `${indexed} > fill-inboxes follow.indexed > append-to-log inbox.added`,
    ]);
    expect(named(caller, 'follower-index follow.started')[0].attributes).toMatchObject({
      'messaging.batch.message_count': 3,
    });
  }
  expect(spansOf(callers[2])).toEqual([]);
});

test('a post that is deferred to the large lane keeps its trace', async () => {
  const [author, ...fans] = await app.signUpAll('author', 'first', 'second');
  for (const fan of fans) await fan.follow(author);
  await app.drain();
  const caller = traced(author);
  await caller.post('to many');
  await expectPaths(caller, ['mutation createPost > fan-out post.created > deliver post']);
  await expect
    .poll(() => named(caller, 'fan-out post.created').map(({ attributes }) => attributes))
    .toEqual(
      expect.arrayContaining([
        expect.objectContaining({ 'fanline.lane': 'posts', 'fanline.deferred_to': 'large' }),
        expect.objectContaining({ 'fanline.lane': 'large' }),
      ]),
    );
});

test('a write in a transaction keeps its trace through a sweep', async () => {
  const [owner, fan] = await app.signUpAll('owner', 'fan');
  await owner.update({ isPrivate: true });
  await fan.follow(owner);
  await app.drain();
  const caller = traced(owner);
  await caller.update({ isPrivate: false });
  await expectPaths(caller, [
    'mutation updateAccount > append-to-log account.updated',
    'mutation updateAccount > accept-requests account.opened > follower-index follow.started',
  ]);
});

test('a failed attempt is an error in the trace, and the retry is in the same trace', async () => {
  const [fan, star] = await app.signUpAll('fan', 'star');
  await app.sql(`ALTER TABLE followers ADD CONSTRAINT refuse CHECK (user_id <> ${star.rowId}) NOT VALID`);
  const caller = traced(fan);
  await caller.follow(star);
  const attempts = () =>
    named(caller, 'follower-index follow.started').map(({ status, attributes }) => [
      status,
      attributes['error.type'],
    ]);
  await expect.poll(attempts).toContainEqual([{ code: 2 }, 'INTERNAL_SERVER_ERROR']);
  await app.sql('ALTER TABLE followers DROP CONSTRAINT refuse');
  await expectPaths(caller, [
    'mutation follow > follower-index follow.started > drop-timeline follow.indexed',
  ]);
  expect(attempts()).toContainEqual([{ code: 0 }, undefined]);
});

test("a refused mutation's span has the error's code", async () => {
  const caller = traced(app.signedOut);
  await expect(caller.post('hello')).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  await expect
    .poll(() => named(caller, 'mutation createPost')[0])
    .toMatchObject({ status: { code: 2 }, attributes: { 'error.type': 'UNAUTHENTICATED' } });
});

test('a browser may send the header, and an added subgraph gets it', async () => {
  const preflight = await fetch(app.url, {
    method: 'OPTIONS',
    headers: {
      origin: 'https://app.example',
      'access-control-request-method': 'POST',
      'access-control-request-headers': 'traceparent',
    },
  });
  expect(preflight.headers.get('access-control-allow-headers')).toContain('traceparent');

  const added = await startAdded('weather', 'type Query { sky: String }', { sky: 'clear' });
  const gateway = await otherGateway({ EXTRA_SUBGRAPHS: added.setting });
  const caller = traced(app.signedOut, { url: gateway.endpoint });
  await caller.ask('{ sky }');
  await expectPaths(caller, ['query sky']);
  expect(added.lastHeaders.traceparent).toBe(`00-${caller.traceId}-${spansOf(caller)[0].spanId}-01`);
});

test('by default, a request with no header or a malformed one starts a trace of its own', async () => {
  const author = await app.signUp('author');
  const gateway = await otherGateway({ OTEL_TRACES_SAMPLER: '' });
  const given = 'a'.repeat(32);
  const malformed = [
    'nonsense',
    `00-${'0'.repeat(32)}-${CALLERS_SPAN}-01`,
    `ff-${given}-${CALLERS_SPAN}-01`,
    `00-${given}-${CALLERS_SPAN}-01-more`,
  ];
  const requests = [{}, ...malformed.map((traceparent) => ({ traceparent }))];
  for (const headers of requests)
    await new Client(gateway.endpoint, { ...author.headers, ...headers }).post('hello');
  const deliveredRoots = () =>
    collector.spans.filter((span) => !span.parentSpanId && named(span, 'deliver post').length === 1);
  await expect.poll(deliveredRoots).toHaveLength(requests.length);
});

test.each([
  ['OTEL_PROPAGATORS', 'none'],
  ['OTEL_SDK_DISABLED', 'true'],
])("with %s=%s, a client's header makes nothing be stored or sent", async (name, value) => {
  const author = await app.signUp('author');
  await app.pauseWorkers();
  const gateway = await otherGateway({ [name]: value });
  const caller = traced(author, { url: gateway.endpoint });
  await caller.post('hello');
  await caller.update({ bio: 'hello' });
  await gateway.stop();
  expect([await storedTraces(), spansOf(caller)]).toEqual([[null, null], []]);
});

test('posts are written and delivered while the collector is down, and traced again once it is back', async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  await fan.follow(author);
  collector.state = 'down';
  onTestFinished(() => void (collector.state = 'up'));
  await traced(author).post('meanwhile');
  await app.drain();
  await expect.poll(() => collector.cutConnections).toBeGreaterThan(0);
  expect(await fan.wholeFeed()).toEqual(['meanwhile']);
  collector.state = 'up';
  const caller = traced(author);
  await caller.post('later');
  await expectPaths(caller, ['mutation createPost > fan-out post.created > deliver post']);
});

describe('a process of its own', () => {
  /** Every role but the worker, with a collector of its own. Node logs each module that the process loads. */
  async function launch(changes = {}) {
    const own = await startCollector();
    onTestFinished(() => own.stop());
    const service = await launchApart(SERVING_ROLES, {
      ...app.settings,
      ...own.settings,
      OTEL_TRACES_SAMPLER: '',
      LOG_LEVEL: 'warn',
      NODE_DEBUG: 'esm',
      ...changes,
    });
    onTestFinished(() => service.stop('SIGKILL'));
    const caller = traced(await app.signUp('author'), { url: `${service.url}/graphql` });
    return { own, service, caller };
  }

  const SDK_FILE = /\/sdk-[\w-]+\.js/;

  test.runIf(IS_LONG)('that is off loads no SDK', async () => {
    const { service, caller } = await launch({ OTEL_SDK_DISABLED: 'true' });
    await caller.post('hello');
    expect(await service.stop()).toBe(0);
    expect(service.log).not.toMatch(SDK_FILE);
  });

  test('sends protobuf by default, and its last spans on SIGTERM', async () => {
    const { own, service, caller } = await launch({
      OTEL_EXPORTER_OTLP_PROTOCOL: '',
      OTEL_BSP_SCHEDULE_DELAY: '600000',
    });
    await caller.post('hello');
    expect([own.requests.length, await service.stop(), own.requests.length]).toEqual([0, 0, 1]);
    const [{ headers, body }] = own.requests;
    expect(headers['content-type']).toBe('application/x-protobuf');
    expect(body.toString('hex')).toContain(caller.traceId);
    expect(service.log).toMatch(SDK_FILE);
  });

  test.runIf(IS_LONG)('says once that its collector is down, and when it is back', async () => {
    const { own, service, caller } = await launch({ OTEL_EXPORTER_OTLP_TIMEOUT: '700' });
    own.state = 'down';
    expect(await caller.postMany('post', 3)).toHaveLength(3);
    await expect.poll(() => service.log).toContain('takes no spans');
    own.state = 'up';
    await caller.post('later');
    await expect.poll(() => service.log).toContain('takes spans again');
    expect(service.log.match(/takes no spans/g)).toHaveLength(1);
    expect(own.spans).toContainEqual(expect.objectContaining({ traceId: caller.traceId }));
  });

  test.runIf(IS_LONG).each(['hung', 'down'])(
    'serves and stops in time with a collector that is %s',
    async (state) => {
      const { own, service, caller } = await launch({ OTEL_EXPORTER_OTLP_TIMEOUT: '600000' });
      own.state = state;
      expect(await caller.postMany('post', 20)).toHaveLength(20);
      const stoppingAt = performance.now();
      expect(await service.stop()).toBe(0);
      expect(performance.now() - stoppingAt).toBeLessThan(6000);
    },
  );
});
