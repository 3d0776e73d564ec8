import { CREATED_AT_HEADERS, isoTimeSql, type Transfer } from '@fanline/platform';
import { TIME_TYPE } from '../accounts/bulk-create.ts';
import {
  applyChanges,
  deriveBothSides,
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
    await deriveBothSides(session, 'pairs');
    await lockOwners(session, 'sides');
    const imported = await session.count(`${withStored('pairs')} WHERE stored.blocked_at IS NULL`);
    await applyChanges(
      session,
      withStored('sides'),
      '(at IS NOT NULL AND stored.blocked_at IS NULL) OR (is_target AND stored.blocked_by IS NOT TRUE)',
      {
        state: String(NONE),
        since: 'NULL::timestamptz',
        asked_at_opening: 'NULL::int',
        blocked_at: 'coalesce(stored.blocked_at, at)',
        blocked_by: 'is_target OR stored.blocked_by IS TRUE',
        close_friend_at: 'NULL::timestamptz',
        close_friend_of: 'false',
      },
    );
    return { imported, ...tally, 'repeats skipped': rows - imported };
  },
  exportSql: exportPairsSql(
    ['user', 'target', `${isoTimeSql('blocked_at')} AS created_at`],
    'blocked_at IS NOT NULL',
  ),
};
