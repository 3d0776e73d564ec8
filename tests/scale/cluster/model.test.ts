import { rm } from 'node:fs/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { actions } from '../../model/actions.ts';
import { TINY, World } from '../../model/world.ts';
import { startApp, TIMELINE_READS } from '../../support/app.ts';
import { serverOptions } from '../../support/servers.ts';
import { startNatsCluster } from './nats-cluster.ts';
import { startRedisCluster } from './redis-cluster.ts';

const ROUNDS = 3;
const STRETCH = 60;

test('the product equals the model while a Redis primary and the leader of the stream are killed', async () => {
  const options = await serverOptions();
  onTestFinished(() => rm(options.root, { recursive: true, force: true }));
  const [redis, nats] = await Promise.all([startRedisCluster(options), startNatsCluster(options)]);
  onTestFinished(() => Promise.all([redis.stop(), nats.stop()]));
  const clusters = { REDIS_URL: redis.urls, REDIS_CLUSTER: 'on', NATS_URL: nats.urls, NATS_REPLICAS: '3' };
  const app = await startApp({ ...TINY, ...clusters, RATE_LIMITS: 'on', REFOLLOWS_PER_HOUR: '1000' });
  const script = fc.sample(actions, { seed: Number(process.env.SEED ?? 1), numRuns: ROUNDS * 3 * STRETCH });

  for (let round = 0; round < ROUNDS; round++) {
    // No request is repeated: with Postgres up, each must succeed the first time.
    const world = await new World(app).populate();
    const play = async () => {
      for (const action of script.splice(0, STRETCH)) await world.perform(action);
    };
    const compare = () => app.drain().then(() => world.compare(3));
    await play();
    await compare();

    const primaries = await redis.primaries();
    const counts = await Promise.all(
      primaries.map(async (node) => (await node.call('KEYS', '*:t:*')).length),
    );
    expect(counts.filter(Boolean).length, 'primaries that hold timelines').toBeGreaterThan(1);
    const primary = primaries[counts.indexOf(Math.max(...counts))];
    const leader = await nats.leaderOf(app.config.STORE_PREFIX);
    await Promise.all([play(), primary.kill(), leader.stop('SIGKILL')]);
    await compare();

    await redis.replaced(primary);
    await expect.poll(() => app.growth('fanline_feed_reads_total{source="redis-down"}', compare)).toBe(0);
    await Promise.all([play(), primary.start(), leader.start()]);
    await redis.whole();
    expect(await app.growth(TIMELINE_READS, compare)).toBeGreaterThan(0);
  }
  expect(await app.metric('fanline_feed_reads_total{source="redis-down"}')).toBeGreaterThan(0);
  expect(await app.cli(['audit'])).toMatchObject({ exitCode: 0 });
}, 600_000);
