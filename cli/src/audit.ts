import { oncePer, type Difference, type Platform, type SharedJob } from '@fanline/platform';
import { ownersAfter } from '@fanline/users';
import { Counter } from 'prom-client';
import { FEATURES } from './features.ts';

export const differencesFound = oncePer(
  ({ metrics }: Platform) =>
    new Counter({
      name: 'fanline_audit_differences_total',
      help: 'Differences from the truth that the scheduled audit found and mended.',
      labelNames: ['kind'],
      registers: [metrics],
    }),
);

const RUN_SIZE = 1000;
const MOST_RUNS_AT_ONCE = 4;

export interface AuditedRun {
  accounts: number;
  spaceIds: bigint[];
  differences: Difference[];
}

/** Runs every feature's audits on accounts and spaces that follow one another in id order. */
async function auditRun(
  platform: Platform,
  userIds: bigint[],
  repair: boolean,
  signal?: AbortSignal,
): Promise<Difference[]> {
  const found: Difference[][] = [];
  for (const audit of FEATURES.flatMap(({ audits = [] }) => audits)) {
    found.push(await audit(platform, userIds, repair));
    signal?.throwIfAborted();
  }
  return found.flat();
}

/** Audits every account and space, several runs at once, and gives the runs in id order. */
export async function* auditEveryone(
  platform: Platform,
  repair: boolean,
  runSize = RUN_SIZE,
): AsyncGenerator<AuditedRun> {
  // A run can hold one long transaction, and transactions get half of the pool.
  const atOnce = Math.min(MOST_RUNS_AT_ONCE, Math.floor(platform.config.DATABASE_POOL_SIZE / 2));
  const started: Promise<AuditedRun>[] = [];
  try {
    for (let after: bigint | undefined = 0n; after !== undefined;) {
      const owners = await ownersAfter(platform, after, runSize);
      if (owners.length === 0) break;
      const ids: bigint[] = owners.map(({ id }) => id);
      const spaceIds = owners.filter(({ isSpace }) => isSpace).map(({ id }) => id);
      const run = auditRun(platform, ids, repair).then((differences) => ({
        accounts: ids.length - spaceIds.length,
        spaceIds,
        differences,
      }));
      // A failure is thrown when the run's turn comes. Until then it must not count as unhandled.
      run.catch(() => {});
      if (started.push(run) === atOnce) yield* started.splice(0, 1);
      after = ids[runSize - 1];
    }
    yield* started;
  } finally {
    await Promise.allSettled(started);
  }
}

/** Does what `fanline audit --repair` does, with rests. Each repair looks again under a lock, so it needs no lease. */
export const scheduledAudit: SharedJob = {
  name: 'audit',
  everyMs: (config) => config.AUDIT_EVERY_SECONDS * 1000,
  leaseMs: 60_000,
  restRatio: 4,
  rangeSize: RUN_SIZE,
  idsAfter: async (...range) => (await ownersAfter(...range)).map(({ id }) => id),
  async visit(platform, userIds, _lease, signal) {
    for (const { kind, userId, detail } of await auditRun(platform, userIds, true, signal)) {
      differencesFound(platform).inc({ kind });
      platform.log.warn({ kind, user: `u${userId}`, detail }, 'the audit mended a difference');
    }
  },
};
