import { differencesFound, type Difference, type Job, type Platform } from '@fanline/platform';
import { accountIdsAfter } from '@fanline/users';
import { SUBGRAPHS } from './subgraphs.ts';

export interface AuditStep {
  accounts: number;
  differences: Difference[];
  /** Null after the last account. */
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
  for (const audit of ids.length > 0 ? SUBGRAPHS.flatMap((subgraph) => subgraph.audits) : []) {
    differences.push(...(await audit(platform, ids, repair)));
  }
  return { accounts: ids.length, differences, last: ids[size - 1] ?? null };
}

/** The same sweep as `fanline audit --repair`, slowly. */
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
