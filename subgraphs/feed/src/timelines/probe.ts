import { RedisOutage, type Platform } from '@fanline/platform';
import { claimTimeline, dropTimelines, type Stores } from './timeline.ts';

// Ids from 1970 are no account's. The two lie in different slots of a cluster.
const [FIRST, SECOND] = ['0', '1'];

/** Throws with Redis's own answer unless it can hold timelines. It leaves no key behind. */
export async function probeTimelines(stores: Stores): Promise<void> {
  await claimTimeline(stores, BigInt(FIRST), 0n);
  await dropTimelines(stores, [FIRST, SECOND]);
}

/** A Redis that answers and refuses costs no feed, so the process still starts. One that is down is logged elsewhere. */
export async function logIfRedisRefuses(platform: Platform): Promise<void> {
  if (platform.redis.status !== 'ready') return;
  await probeTimelines(platform).catch((err: unknown) => {
    if (!(err instanceof RedisOutage)) throw err;
    if (platform.redis.status !== 'ready') return;
    platform.log.error(
      { err },
      'this Redis cannot hold timelines, so feeds are read from Postgres; run `fanline doctor`',
    );
  });
}
