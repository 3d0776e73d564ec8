import type { Job, Platform } from '@fanline/platform';
import type { Count } from '../graph/counts.ts';
import { BATCH_SAMPLING, walkTwoHops, type Sampling } from './two-hop.ts';

const ACTIVE_MS = 7 * 86_400_000;
const STEP = 200;

export async function storeSuggestions(
  platform: Platform,
  userId: bigint,
  sampling: Sampling,
): Promise<Count[]> {
  const { candidates, following } = await walkTwoHops(platform, userId, sampling);
  const result = {
    candidateIds: candidates.map(({ id }) => id),
    mutualCounts: candidates.map(({ count }) => count),
    following,
    computedAt: new Date(),
  };
  const { suggestion } = platform.db.prisma;
  // An account that follows nobody, a deleted one too, has nothing to store.
  if (following === 0) await suggestion.deleteMany({ where: { userId } });
  else await suggestion.upsert({ where: { userId }, create: { userId, ...result }, update: result });
  return candidates;
}

/** Visits the accounts that changed a follow or read their suggestions in the last week. */
export const refreshSuggestions: Job = {
  name: 'suggestions',
  everyMs: (config) => config.SUGGESTIONS_EVERY_SECONDS * 1000,
  leaseMs: 120_000,
  restMs: 20,
  async step(platform, cursor) {
    const accounts = await platform.db.prisma.followingCount.findMany({
      where: { userId: { gt: BigInt(cursor ?? 0) } },
      orderBy: { userId: 'asc' },
      take: STEP,
    });
    for (const { userId, activeAt } of accounts) {
      if (activeAt && Date.now() - activeAt.getTime() < ACTIVE_MS)
        await storeSuggestions(platform, userId, BATCH_SAMPLING);
    }
    return accounts[STEP - 1]?.userId.toString() ?? null;
  },
};
