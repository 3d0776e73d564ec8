import type { Statement, Transaction } from '@fanline/platform';

interface FollowingCounts {
  following: number;
  requested: number;
}

const lockCounts: Statement<FollowingCounts> = {
  name: 'lock-relationships',
  text: `INSERT INTO following_counts (user_id) VALUES ($1)
    ON CONFLICT (user_id) DO UPDATE SET following = following_counts.following RETURNING following, requested`,
};

/** Takes the lock under which all of one account's rows change, and returns how many follows and requests it has. */
export async function lockRelationships(tx: Transaction, userId: bigint): Promise<FollowingCounts> {
  return (await tx.query(lockCounts, userId))[0] as FollowingCounts;
}
