import { FairQueue, WORK, type Share } from '@fanline/platform';
import type { Listener } from '../executor.ts';

export type Queue = <Answer>(listener: Listener, query: () => Promise<Answer>) => Promise<Answer>;

/**
 * The queries of notices run a few at a time, and ordinary requests run in between. No caller can take all of the places.
 * A heavy caller's run one after another and rest as its other work does, in a line where they keep nobody else waiting.
 */
export function newQueue(): Queue {
  const places = new FairQueue<Share>({ name: 'notices', all: 32, each: 4, isPatient: true });
  const lines = new FairQueue<Share>({ name: 'slowed notices', all: Infinity, each: 1, isPatient: true });
  return async ({ share }, query) => {
    let release = await places.take(share);
    share.charge(WORK.batch);
    if (share.isHeavy) {
      release();
      release = await lines.take(share);
      await share.rest();
      // Only here does a query have a turn to itself, so that the time of the turn is its own.
      share.chargeUntilIdle();
    }
    return query().finally(release);
  };
}
