import { CREATED_AT_HEADERS, isoTimeSql, type Transfer } from '@fanline/platform';
import { TIME_TYPE } from '../accounts/bulk-create.ts';
import {
  applyChanges,
  exportPairsSql,
  lockOwners,
  pairColumns,
  resolvePairs,
  STAGED_PAIR,
  withStored,
} from '../relationships/bulk.ts';
import { NONE } from '../visibility/states.ts';

export const blocksTransfer: Transfer = {
  name: 'blocks',
  columns: { ...pairColumns('blocker', 'blocked'), created_at: CREATED_AT_HEADERS },
  signs: { headers: [], file: 'blocked_accounts.csv' },
  required: 2,
  isPair: true,
  onlyHides: true,
  staged: { ...STAGED_PAIR, at: TIME_TYPE },
  stage: (row) => [row.name('user'), row.name('target'), row.pastTime('created_at')],
  async load(session) {
    const { tally, rows } = await resolvePairs(session, 'at', { onlyHides: true });
    await session.derive(
      'sides',
      `SELECT user_id, other_id, min(at) AS at, bool_or(at IS NULL) AS is_blocked FROM (
        SELECT user_id, other_id, coalesce(at, now()) AS at FROM pairs UNION ALL SELECT other_id, user_id, NULL FROM pairs
      ) AS both_ways GROUP BY 1, 2`,
    );
    await lockOwners(session, 'sides');
    const imported = await session.count(`${withStored('pairs')} WHERE stored.blocked_at IS NULL`);
    await applyChanges(
      session,
      withStored('sides'),
      '(at IS NOT NULL AND stored.blocked_at IS NULL) OR (is_blocked AND stored.blocked_by IS NOT TRUE)',
      {
        state: String(NONE),
        since: 'NULL::timestamptz',
        asked_at_opening: 'NULL::int',
        blocked_at: 'coalesce(stored.blocked_at, at)',
        blocked_by: 'is_blocked OR stored.blocked_by IS TRUE',
      },
    );
    return { imported, ...tally, 'repeats skipped': rows - imported };
  },
  exportSql: exportPairsSql(
    ['user', 'target', `${isoTimeSql('blocked_at')} AS created_at`],
    'blocked_at IS NOT NULL',
  ),
};
