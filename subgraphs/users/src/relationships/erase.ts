import {
  applyToIndex,
  SWEEP_BATCH,
  sweepActors,
  write,
  type Platform,
  type SweepStep,
} from '@fanline/platform';
import { saveChange } from './change.ts';
import { FOLLOWERS } from './followers.ts';
import { lockRelationships } from './lock.ts';
import { findRelationship, noRelationship } from './relationship.ts';

/**
 * Empties one row that names a deleted account. It writes the index itself and emits nothing, so that the deletion
 * stays one event however many followers the account had.
 */
export function eraseRelationship(platform: Platform, userId: bigint, otherId: bigint): Promise<void> {
  return write(platform, async (tx, emit) => {
    await lockRelationships(tx, userId);
    const before = await findRelationship(tx, userId, otherId);
    const { version: _version, ...empty } = noRelationship(userId, otherId);
    const link = await saveChange(tx, before, empty);
    if (link) await applyToIndex(FOLLOWERS, tx, emit, [link]);
  });
}

export const eraseOwnRows: SweepStep = {
  name: 'relationships',
  async run(platform, { userId }, after) {
    const rows = await platform.db.transaction(async (tx) => {
      // A follow that saw the account alive holds this lock until it commits.
      await lockRelationships(tx, userId);
      return tx.prisma.relationship.findMany({
        where: { userId, otherId: { gt: BigInt(after ?? 0) } },
        orderBy: { otherId: 'asc' },
        take: SWEEP_BATCH,
      });
    });
    for (const { otherId, blockedAt, blockedBy, closeFriendAt, closeFriendOf } of rows) {
      if (blockedAt || blockedBy || closeFriendAt || closeFriendOf)
        await eraseRelationship(platform, otherId, userId);
      await eraseRelationship(platform, userId, otherId);
    }
    return rows[SWEEP_BATCH - 1]?.otherId.toString() ?? null;
  },
};

export const eraseFollowers: SweepStep = {
  name: 'followers',
  run: (platform, { userId }, after) =>
    sweepActors(FOLLOWERS, platform, { target: String(userId), after }, ({ actor }) =>
      eraseRelationship(platform, BigInt(actor), userId),
    ),
};
