import type { Job, Sql } from '@fanline/platform';
import { BATCH_SAMPLING, walkTwoHops, type TwoHops } from './two-hop.ts';

const ACTIVE_MS = 7 * 86_400_000;
const STEP = 200;

export async function storeSuggestions(
  { prisma }: Sql,
  userId: bigint,
  { candidates, following }: TwoHops,
): Promise<void> {
  const result = {
    candidateIds: candidates.map(({ id }) => id),
    mutualCounts: candidates.map(({ count }) => count),
    following,
    computedAt: new Date(),
  };
  // An account that follows nobody, a deleted one too, has nothing to store.
  if (following === 0) await prisma.suggestion.deleteMany({ where: { userId } });
  else await prisma.suggestion.upsert({ where: { userId }, create: { userId, ...result }, update: result });
}

/** Visits the accounts that changed a follow or read their suggestions in the last week. */
export const refreshSuggestions: Job = {
  name: 'suggestions',
  everyMs: (config) => config.SUGGESTIONS_EVERY_SECONDS * 1000,
  leaseMs: 120_000,
  restMs: 20,
  async step(platform, cursor, lease) {
    const accounts = await platform.db.prisma.followingCount.findMany({
      where: { userId: { gt: BigInt(cursor ?? 0) } },
      orderBy: { userId: 'asc' },
      take: STEP,
    });
    for (const { userId, activeAt } of accounts) {
      if (!activeAt || Date.now() - activeAt.getTime() >= ACTIVE_MS) continue;
      const found = await walkTwoHops(platform, userId, BATCH_SAMPLING);
      await lease.transaction((tx) => storeSuggestions(tx, userId, found));
    }
    return accounts[STEP - 1]?.userId.toString() ?? null;
  },
};
