import { oncePer, type Difference, type Job, type Platform } from '@fanline/platform';
import { accountIdsAfter } from '@fanline/users';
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

export interface AuditStep {
  accounts: number;
  differences: Difference[];
  /** The id to go on after; null once the last account is done. */
  last: bigint | null;
}

export async function auditStep(
  platform: Platform,
  after: bigint,
  size: number,
  repair: boolean,
): Promise<AuditStep> {
  const ids = await accountIdsAfter(platform, after, size);
  const differences: Difference[] = [];
  for (const audit of ids.length > 0 ? FEATURES.flatMap(({ audits = [] }) => audits) : []) {
    differences.push(...(await audit(platform, ids, repair)));
  }
  return { accounts: ids.length, differences, last: ids[size - 1] ?? null };
}

/** Does what `fanline audit --repair` does, slowly. Each repair looks again under a lock, so it needs no lease. */
export const scheduledAudit: Job = {
  name: 'audit',
  everyMs: (config) => config.AUDIT_EVERY_SECONDS * 1000,
  leaseMs: 300_000,
  restMs: 1000,
  async step(platform, cursor) {
    const { differences, last } = await auditStep(platform, BigInt(cursor ?? 0), 50, true);
    for (const { kind, userId, detail } of differences) {
      differencesFound(platform).inc({ kind });
      platform.log.warn({ kind, user: `u${userId}`, detail }, 'the audit mended a difference');
    }
    return last?.toString() ?? null;
  },
};
