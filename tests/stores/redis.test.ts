import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { askRedis } from '../faults/system.ts';
import { startApp, TIMELINE_READS } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { texts } from '../support/client.ts';
import { fanline, launchApart, until } from '../support/launch.ts';
import { settingsWith, startRedis } from './own-servers.ts';

const startSentinel = (primary) =>
  startRedis(
    [
      `sentinel monitor main 127.0.0.1 ${primary.port} 1`,
      'sentinel down-after-milliseconds main 500',
      'sentinel failover-timeout main 2000',
    ],
    '--sentinel',
  );

test('through a sentinel, timelines move to the replica that replaces a dead primary', async () => {
  const primary = await startRedis(['repl-diskless-sync-delay 0']);
  const replica = await startRedis([`replicaof 127.0.0.1 ${primary.port}`]);
  await until(async () => (await askRedis(replica, 'INFO')).includes('master_link_status:up'));
  const sentinel = await startSentinel(primary);
  await until(async () => (await askRedis(sentinel, 'INFO')).includes('slaves=1'));
  const urls = await settingsWith({
    REDIS_URL: sentinel.spec.url,
    REDIS_SENTINEL_NAME: 'main',
    LOG_LEVEL: 'silent',
  });
  const app = await startApp({}, { urls, split: false });
  const [reader, author] = await readerFollowing(app, 'author');
  const written = [];
  const postAndRead = async (prefix) => {
    written.unshift(...(await author.postMany(prefix, 3)));
    await app.drain();
    await until(() =>
      app.growth(TIMELINE_READS, async () => expect(await reader.wholeFeed(1)).toEqual(written)),
    );
  };
  await postAndRead('before');
  await primary.stop('SIGKILL');
  await postAndRead('after');
});

const FAULTS = {
  'a sentinel with no name': [async () => startSentinel(await startRedis()), /set REDIS_SENTINEL_NAME/],
  'a node of a cluster': [
    async () => startRedis(['cluster-enabled yes', `cluster-port ${await freePort()}`]),
    /set REDIS_CLUSTER=on/,
  ],
  'a replica': [
    async () => startRedis([`replicaof 127.0.0.1 ${(await startRedis()).port}`]),
    /READONLY.*primary/,
  ],
  'a Redis that bars INFO': [
    () => startRedis(['user default on nopass ~* &* +@all -info']),
    /scripts that may call INFO/,
  ],
  'a Redis with a password': [() => startRedis(['requirepass secret']), /NOAUTH.*credentials/],
};

test.for(Object.keys(FAULTS))('doctor says what to change for %s', async (name) => {
  const [start, remedy] = FAULTS[name];
  const { exitCode, stdout } = await fanline(
    ['doctor'],
    await settingsWith({ REDIS_URL: (await start()).spec.url }),
  );
  expect([exitCode, stdout.match(/^fault .*/gm)]).toEqual([1, [expect.stringMatching(remedy)]]);
});

test('a database number that Redis lacks never falls back to database 0', async () => {
  const redis = await startRedis();
  const urls = await settingsWith({
    REDIS_URL: `${redis.spec.url}/99`,
    LOG_LEVEL: 'silent',
    RATE_LIMITS: 'on',
  });
  const app = await startApp({}, { urls, split: false, workers: false });
  const author = await app.signUp();
  const written = await author.postMany('post', 20);
  expect([await author.wholeFeed(1), await askRedis(redis, 'DBSIZE')]).toEqual([written, 0]);
  expect((await app.cli(['doctor'])).stdout).toMatch(/^fault .*database number/m);
});

test('a Redis that bars INFO is named at the start, before any feed is read', async () => {
  const redis = await FAULTS['a Redis that bars INFO'][0]();
  const service = await launchApart([], await settingsWith({ REDIS_URL: redis.spec.url }));
  onTestFinished(() => service.stop());
  expect(service.log).toContain('cannot hold timelines');
});

test("doctor leaves no key behind, and touches none of the app's", async () => {
  const redis = await startRedis();
  await askRedis(redis, 'SET', 'theirs', 'kept');
  const { exitCode, stdout } = await fanline(['doctor'], await settingsWith({ REDIS_URL: redis.spec.url }));
  expect([exitCode, await askRedis(redis, 'KEYS', '*')]).toEqual([0, ['theirs']]);
  expect(stdout).toMatch(/^advice +Redis .*maxmemory/m);
});

test('a post that Redis refuses with CROSSSLOT reaches the first page, and status names the cause', async () => {
  const node = await FAULTS['a node of a cluster'][0]();
  await askRedis(node, 'CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
  await until(async () => (await askRedis(node, 'CLUSTER', 'INFO')).includes('cluster_state:ok'));
  const urls = await settingsWith({
    REDIS_URL: node.spec.url,
    LAG_DEADLINE_SECONDS: '1',
    LOG_LEVEL: 'silent',
  });
  const app = await startApp({}, { urls, split: false });
  const [reader, regular, quiet] = await readerFollowing(app, 'regular', 'quiet');
  // One push to several timelines is what crosses slots.
  for (const fan of await app.signUpAll('fan', 'fan')) await fan.follow(quiet).then(() => app.drain());
  await regular.postMany('older', 5);
  await app.drain();
  await quiet.post('refused');
  await expect.poll(async () => texts(await reader.feed({ first: 1 }))).toEqual(['refused']);
  await expect
    .poll(async () => (await app.cli(['status'])).stdout)
    .toMatch(/Delivery is .* behind.*CROSSSLOT/);
});
