import { dropTimelines, fillTimeline, pushToTimelines } from '@fanline/feed';
import { ID_TIME_SHIFT, type Statement } from '@fanline/platform';
import { someFollowerIds } from '@fanline/users';
import { cpuMs } from '../cpu.ts';
import { percentile } from '../load.ts';
import { THRESHOLD } from '../rig.ts';
import type { Scene } from '../scene.ts';

const POSTS_PER_ROUND = 100;

const readFollowers: Statement<{ id: string }> = {
  name: 'baseline-followers',
  text: 'SELECT follower_id::text AS id FROM followers WHERE user_id = $1 AND state = 2',
};

/** Both ways run in this process, on full timelines, and read the followers for every post. */
export async function fanOut({ rig, site, report, size }: Scene): Promise<void> {
  const { platform } = site;
  const { redis, db, config } = platform;
  const authorId = await site.idOf(size.accounts / 50);
  const followers = await someFollowerIds(platform, authorId, THRESHOLD);
  let ms = Date.now();
  const entryAt = (time: number): Buffer =>
    Buffer.from(BigInt64Array.of(BigInt(time) << ID_TIME_SHIFT, authorId).buffer);
  const pushOurs = async (): Promise<unknown> =>
    pushToTimelines(platform, await someFollowerIds(platform, authorId, THRESHOLD), {
      id: BigInt(++ms) << ID_TIME_SHIFT,
      authorId,
    });
  const pushSorted = async (): Promise<unknown> => {
    const [batch, entry] = [redis.pipeline(), entryAt(++ms)];
    for (const { id } of await db.query(readFollowers, authorId))
      batch.zadd(`sorted:${id}`, ms, entry).zremrangebyrank(`sorted:${id}`, 0, -config.TIMELINE_CAP - 1);
    return batch.exec();
  };
  const kbEach = async (grow: () => Promise<void>): Promise<number> => {
    const used = async (): Promise<number> =>
      Number(/used_memory:(\d+)/.exec(await redis.info('memory'))?.[1]);
    const before = await used();
    await grow();
    return ((await used()) - before) / followers.length / 1024;
  };

  await dropTimelines(platform, followers);
  const ourKb = await kbEach(async () => {
    for (const id of followers) await fillTimeline(platform, BigInt(id));
    // Twice the cap, so that the memory is that of a timeline which has been trimmed many times.
    for (let post = 0; post < 2 * config.TIMELINE_CAP; post++) await pushOurs();
  });
  const sortedKb = await kbEach(async () => {
    const members = Array.from({ length: config.TIMELINE_CAP }, () => [++ms, entryAt(ms)]).flat();
    for (const id of followers) await redis.zadd(`sorted:${id}`, ...members);
  });

  const rounds = { ours: [] as number[], sorted: [] as number[] };
  const ownAndStores = (): number =>
    (process.cpuUsage().user + process.cpuUsage().system) / 1000 + cpuMs(rig.storePids);
  for (let round = 0; round < 3; round++) {
    for (const [name, push] of [
      ['ours', pushOurs],
      ['sorted', pushSorted],
    ] as const) {
      const before = ownAndStores();
      for (let post = 0; post < POSTS_PER_ROUND; post++) await push();
      rounds[name].push(((ownAndStores() - before) * 1000) / POSTS_PER_ROUND / followers.length);
    }
  }
  report.ahead(
    'One timeline write, beside a pipelined sorted-set add and trim',
    'CPU µs',
    percentile(rounds.ours, 0.5),
    percentile(rounds.sorted, 0.5),
    3,
  );
  report.ahead('One full timeline, beside a sorted set', 'KB', ourKb, sortedKb, 5);
  for (const id of followers) await redis.del(`sorted:${id}`);
  // The pushed entries name no real post.
  await dropTimelines(platform, followers);
  for (const id of followers) await fillTimeline(platform, BigInt(id));
}
