import type { Platform } from '@fanline/platform';
import type { Edge } from './edge.ts';
import { changeEdge, type Change } from './transition.ts';

export const SWEEP_BATCH = 50;

/** Changes the edges of one batch of an account's followers, and returns where the next batch starts. */
export async function sweepFollowers(
  platform: Platform,
  userId: bigint,
  after: bigint,
  wanted: (state: number) => boolean,
  decide: (edge: Edge) => Change,
): Promise<bigint | null> {
  // The state is checked here, not in SQL, so that a batch is bounded however few rows match.
  const rows = await platform.db.prisma.follower.findMany({
    where: { userId, followerId: { gt: after } },
    orderBy: { followerId: 'asc' },
    take: 40 * SWEEP_BATCH,
    select: { followerId: true, state: true },
  });
  const batch = rows.filter((row) => wanted(row.state)).slice(0, SWEEP_BATCH);
  for (const { followerId } of batch) await changeEdge(platform, followerId, userId, decide);
  return (batch[SWEEP_BATCH - 1] ?? rows[40 * SWEEP_BATCH - 1])?.followerId ?? null;
}
