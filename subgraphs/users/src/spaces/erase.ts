// Ends the memberships of a deleted account, and of a deleted space.
import { defineSweep, numbered, SWEEP_BATCH, type Platform, type SweepStep } from '@fanline/platform';
import { lockRelationships } from '../relationships/lock.ts';
import { NONE } from '../visibility/states.ts';
import { spaceDeleted } from './events.ts';
import { OF_SPACE_SQL } from './members.ts';
import { NO_MEMBERSHIP } from './membership.ts';
import { changeOwnMembership } from './save-membership.ts';

/** An ended row is not found again, so each batch starts from the beginning. */
async function endAll(
  platform: Platform,
  rows: { userId: bigint; spaceId: bigint }[],
): Promise<string | null> {
  for (const row of rows) await changeOwnMembership(platform, row, () => NO_MEMBERSHIP);
  return rows.length === SWEEP_BATCH ? 'more' : null;
}

export const eraseMemberships: SweepStep = {
  name: 'memberships',
  async run(platform, { userId }) {
    const rows = await platform.db.transaction(async (tx) => {
      // A join that saw the account alive holds this lock until it commits.
      await lockRelationships(tx, userId);
      const { membership } = tx.prisma;
      await membership.updateMany({
        where: { userId, clientId: { not: null } },
        data: { clientId: null, firstDigest: null },
      });
      return membership.findMany({ where: { userId, state: { not: NONE } }, take: SWEEP_BATCH });
    });
    return endAll(platform, rows);
  },
};

const readOfSpace = numbered<{ userId: bigint; spaceId: bigint }>({
  name: 'read-memberships-to-end',
  types: { spaceId: 'bigint' },
  text: `SELECT user_id AS "userId", space_id AS "spaceId" FROM ${OF_SPACE_SQL} ORDER BY role, since LIMIT ${SWEEP_BATCH}`,
}).statement;

export const sweepMembers = defineSweep('sweep-members', spaceDeleted, [
  {
    name: 'members',
    run: async (platform, { userId: spaceId }) =>
      endAll(platform, await platform.db.query(readOfSpace, spaceId)),
  },
]);
