import { rm } from 'node:fs/promises';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { App, TIMELINE_READS } from '../support/app.ts';
import { Client, texts } from '../support/client.ts';
import { launchApart, until } from '../support/launch.ts';
import { startServers } from '../support/servers.ts';
import { askRedis, restartPostgres } from './system.ts';

const app = new App();
let servers;
beforeAll(async () => {
  servers = await startServers();
  await app.start({ LOG_LEVEL: 'silent', LAG_DEADLINE_SECONDS: '2' }, { urls: servers.urls, split: false });
});
afterAll(async () => {
  await app.stop();
  await servers.stop();
});

const readiness = async () => {
  const response = await fetch(`${app.services.gateway.url}/readyz`);
  return { status: response.status, ...(await response.json()).checks };
};
const allUp = () => expect.poll(readiness).toEqual({ status: 200, postgres: 'up', redis: 'up', nats: 'up' });

/** Each author posts once, so that a missed push cannot hide behind another post of the same author. */
async function readerWithAuthors() {
  await allUp();
  const [reader, ...authors] = await app.signUpAll('reader', ...Array(12).fill('author'));
  await Promise.all(authors.map((author) => reader.follow(author)));
  await app.drain();
  await reader.feed();
  const written = [];
  const postFour = async () => {
    for (const author of authors.splice(0, 4))
      written.unshift((await author.post(`post ${written.length}`)).text);
  };
  await postFour();
  await app.drain();
  return { reader, written, postFour };
}

async function expectRecovery({ reader, written, postFour }) {
  await allUp();
  await postFour();
  await app.drain();
  // A process notices within a second that delivery has caught up. Every read meanwhile must be exact too.
  await until(() =>
    app.growth(TIMELINE_READS, async () => expect(await reader.wholeFeed(3)).toEqual(written)),
  );
}

test('Redis put back to older data leaves no hole', async () => {
  const scene = await readerWithAuthors();
  await askRedis(servers.redis, 'SAVE');
  await scene.postFour();
  await app.drain();
  await servers.redis.stop('SIGKILL');
  await servers.redis.start();
  expect(await askRedis(servers.redis, 'DBSIZE')).toBeGreaterThan(0);
  await expectRecovery(scene);
});

test('events that an outage has failed are retried as soon as it ends, however long they were to wait', async () => {
  const scene = await readerWithAuthors();
  await servers.redis.stop('SIGKILL');
  await scene.postFour();
  await expect.poll(() => app.sql('SELECT FROM outbox WHERE last_error IS NOT NULL')).toHaveLength(4);
  // The relay leaves alone a due time that is up to a minute away, and the poll below gives up long before.
  await app.sql(`UPDATE outbox SET due_at = now() + interval '55 s', attempts = 20`);
  await servers.redis.start();
  await expect.poll(() => app.sql('SELECT FROM outbox'), { timeout: 20_000 }).toEqual([]);
  await expectRecovery(scene);
});

test('with Redis down, feeds come from Postgres, and its old data leaves no hole', async () => {
  const scene = await readerWithAuthors();
  await askRedis(servers.redis, 'SAVE');
  await servers.redis.stop('SIGKILL');
  await scene.postFour();
  expect(await scene.reader.wholeFeed(3)).toEqual(scene.written);
  expect(await readiness()).toMatchObject({ status: 200, redis: 'down' });
  expect((await app.cli(['audit'])).stderr).toContain('Redis: connect ECONNREFUSED');
  await expect.poll(async () => (await app.cli(['status'])).stdout).toContain('Redis: connect ECONNREFUSED');
  await servers.redis.start();
  await expectRecovery(scene);
});

test('with Redis hung, feeds come from Postgres', async () => {
  const scene = await readerWithAuthors();
  servers.redis.signal('SIGSTOP');
  await scene.postFour();
  expect(await scene.reader.wholeFeed(3)).toEqual(scene.written);
  servers.redis.signal('SIGCONT');
  await expectRecovery(scene);
});

test('with NATS down, writes succeed, and are delivered when it is back, wiped', async () => {
  const scene = await readerWithAuthors();
  await servers.nats.stop('SIGKILL');
  await scene.postFour();
  expect(await app.sql('SELECT FROM outbox')).toHaveLength(4);
  await rm(servers.nats.spec.folder, { recursive: true });
  await servers.nats.start();
  await expectRecovery(scene);
});

test('with NATS hung, writes succeed, and a process still stops when told to', async () => {
  const scene = await readerWithAuthors();
  servers.nats.signal('SIGSTOP');
  onTestFinished(() => void servers.nats.signal('SIGCONT'));
  await scene.postFour();
  expect(await (await launchApart([], app.settings)).stop()).toBe(0);
  await expect.poll(readiness).toMatchObject({ status: 200, nats: 'down' });
  servers.nats.signal('SIGCONT');
  await expectRecovery(scene);
});

test('a Redis that refuses the scripts costs no feed, and the log says why', async () => {
  const scene = await readerWithAuthors();
  const service = await launchApart([], { ...app.settings, LOG_LEVEL: 'warn' });
  await askRedis(servers.redis, 'ACL', 'SETUSER', 'default', '-lindex');
  try {
    expect(await new Client(`${service.url}/graphql`, scene.reader.headers).wholeFeed(1)).toEqual(
      scene.written,
    );
  } finally {
    await askRedis(servers.redis, 'ACL', 'SETUSER', 'default', '+lindex');
    await service.stop();
  }
  expect(service.log.match(/Redis refuses.*/g)).toHaveLength(1);
});

const REFUSALS = {
  OOM: [
    ['CONFIG', 'SET', 'maxmemory-policy', 'noeviction', 'maxmemory', 1],
    ['CONFIG', 'SET', 'maxmemory', 0],
  ],
  NOREPLICAS: [
    ['CONFIG', 'SET', 'min-replicas-to-write', 1],
    ['CONFIG', 'SET', 'min-replicas-to-write', 0],
  ],
  READONLY: [
    ['REPLICAOF', '127.0.0.1', await freePort()],
    ['REPLICAOF', 'NO', 'ONE'],
  ],
};

test.each(Object.keys(REFUSALS))(
  'while Redis refuses writes with %s, posts reach the first page, and status names the cause',
  async (cause) => {
    const [refuse, accept] = REFUSALS[cause];
    const scene = await readerWithAuthors();
    await askRedis(servers.redis, ...refuse);
    try {
      await scene.postFour();
      await expect.poll(() => scene.reader.feed({ first: 2 }).then(texts)).toEqual(scene.written.slice(0, 2));
      await expect
        .poll(async () => (await app.cli(['status'])).stdout)
        .toMatch(new RegExp(`feeds are read from Postgres.*${cause}`));
    } finally {
      await askRedis(servers.redis, ...accept);
    }
    await expectRecovery(scene);
  },
);

test('with the workers stopped past the deadline, posts reach the first page', async () => {
  const scene = await readerWithAuthors();
  await app.pauseWorkers();
  await scene.postFour();
  await expect.poll(() => scene.reader.feed({ first: 2 }).then(texts)).toEqual(scene.written.slice(0, 2));
  expect((await app.cli(['status'])).stdout).toMatch(/feeds are read from Postgres.*no worker/);
  await app.startWorkers();
  await expectRecovery(scene);
});

async function expectUnavailable(reader) {
  const answers = await Promise.all(
    [
      '{ feed { headCursor } }',
      '{ me { id } }',
      'mutation { createPost(input: { text: "x" }) { post { id } } }',
    ].map((query) => reader.send(query)),
  );
  for (const { errors } of answers) {
    expect(errors).toEqual([
      {
        message: 'A store is unavailable; send the request again',
        path: [expect.any(String)],
        extensions: { code: 'UNAVAILABLE' },
      },
    ]);
  }
  expect(await readiness()).toMatchObject({ status: 503, postgres: 'down' });
}

test('with Postgres down, the answer is UNAVAILABLE and never a cached page', async () => {
  const scene = await readerWithAuthors();
  await servers.postgres.stop('SIGQUIT');
  await expectUnavailable(scene.reader);
  expect((await fetch(`${app.services.gateway.url}/healthz`)).status).toBe(200);
  await restartPostgres(servers.postgres);
  await expectRecovery(scene);
});

test('with Postgres hung, the answer is UNAVAILABLE', async () => {
  const scene = await readerWithAuthors();
  const pids = [
    servers.postgres.pid,
    ...(await app.sql(`SELECT pid FROM pg_stat_activity WHERE application_name = 'fanline'`)).map(
      ({ pid }) => pid,
    ),
  ];
  for (const pid of pids) process.kill(pid, 'SIGSTOP');
  await expectUnavailable(scene.reader).finally(() => pids.forEach((pid) => process.kill(pid, 'SIGCONT')));
  await expectRecovery(scene);
});

test('SIGTERM lets a request in flight finish', async () => {
  const author = await app.signUp();
  await author.post('first');
  const service = await launchApart([], app.settings);
  const holder = await app.pool.connect();
  await holder.query('BEGIN');
  await holder.query('SELECT FROM post_counts WHERE user_id = $1 FOR UPDATE', [author.rowId]);
  const posting = new Client(`${service.url}/graphql`, author.headers).post('in flight');
  await until(async () => (await app.sql('SELECT FROM pg_locks WHERE NOT granted')).length > 0);
  const stopping = service.stop('SIGTERM');
  await until(() =>
    fetch(`${service.url}/healthz`).then(
      (response) => !response.ok,
      () => true,
    ),
  );
  await holder.query('COMMIT');
  holder.release();
  expect([(await posting).text, await stopping]).toEqual(['in flight', 0]);
  expect(texts(await author.feed())).toEqual(['in flight', 'first']);
});
