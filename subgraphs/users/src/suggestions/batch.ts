import type { SharedJob } from '@fanline/platform';
import { accountIdsAfter } from '../accounts/scan.ts';
import { storeWalk } from './stored.ts';
import { BATCH_SAMPLING, walkFollows } from './walk.ts';

const ACTIVE_MS = 7 * 86_400_000;

/** Visits the accounts that changed a follow or read their suggestions in the last week. */
export const refreshSuggestions: SharedJob = {
  name: 'suggestions',
  everyMs: (config) => config.SUGGESTIONS_EVERY_SECONDS * 1000,
  leaseMs: 60_000,
  restRatio: 2,
  rangeSize: 200,
  idsAfter: accountIdsAfter,
  async visit(platform, userIds, lease, signal) {
    const active = await platform.db.prisma.followingCount.findMany({
      where: {
        userId: { gte: userIds[0], lte: userIds.at(-1) },
        activeAt: { gt: new Date(Date.now() - ACTIVE_MS) },
      },
      select: { userId: true },
    });
    for (const { userId } of active) {
      signal.throwIfAborted();
      const found = await walkFollows(platform, userId, BATCH_SAMPLING);
      await lease.transaction((tx) => storeWalk(tx, userId, found));
    }
  },
};
