// An account's openings count how often it has gone from private to public.
import { byOwners, defineGate, defineIdLoader, type Platform, type Transaction } from '@fanline/platform';

const loadRow = defineIdLoader(
  byOwners<{ id: bigint; count: number }>(
    'read-openings',
    'SELECT id, times_opened AS count FROM users',
    'id',
  ),
);

export const readOpenings = async (platform: Platform, id: bigint): Promise<number> =>
  (await loadRow.fresh(platform, id))?.count ?? 0;

/** The previous release would show everyone the replies that were written to the account's followers. */
export const openingGate = defineGate('Making an account public');

/** The caller has locked the account. */
export async function addOpening(tx: Transaction, id: bigint): Promise<void> {
  await openingGate(tx);
  await tx.query({ text: 'UPDATE users SET times_opened = times_opened + 1 WHERE id = $1' }, id);
}
