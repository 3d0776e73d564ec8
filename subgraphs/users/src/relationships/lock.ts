import type { Call, Statement, Transaction } from '@fanline/platform';
import { nameOfOwnRows } from './live.ts';

const lockCounts: Statement<object> = {
  name: 'lock-relationships',
  // Postgres locks the row even though the condition keeps it from being written.
  text: 'INSERT INTO following_counts (user_id) VALUES ($1) ON CONFLICT (user_id) DO UPDATE SET following = 0 WHERE false',
};

/** Takes the lock under which all of one account's rows change. */
export const lockRelationships = (tx: Transaction, userId: bigint): Promise<unknown> =>
  tx.query(lockCounts, userId);

/** `lockRelationships` for a conditional write. */
export const relationshipsLock = (userId: bigint): Call => [lockCounts, userId];

const countRoutes: Statement<never> = {
  name: 'count-route-change',
  text: `INSERT INTO following_counts (user_id, changes, route_changes) VALUES ($1, 1, 1) ON CONFLICT (user_id)
    DO UPDATE SET changes = following_counts.changes + 1, route_changes = following_counts.route_changes + 1`,
};

/** For each change of an account's memberships, followed tags or inbox choices. What is remembered of its home feed and inbox holds until this count moves. */
export function countRouteChange(tx: Transaction, userId: bigint): Promise<unknown> {
  tx.changes(nameOfOwnRows(userId));
  return tx.query(countRoutes, userId);
}
