import { CREATED_AT_HEADERS, isoTimeSql, type Transfer } from '@fanline/platform';
import { FOLLOW_ENDED, NULL_TIME } from '../relationships/bulk-change.ts';
import { exportPairsSql, loadPairs, pairColumns, STAGED_PAIR, timeSql } from '../relationships/bulk.ts';

export const blocksTransfer: Transfer = {
  name: 'blocks',
  columns: { ...pairColumns('blocker', 'blocked'), created_at: CREATED_AT_HEADERS },
  signs: { headers: [], file: 'blocked_accounts.csv' },
  required: 2,
  isPair: true,
  onlyHides: true,
  isNeverSkipped: true,
  staged: STAGED_PAIR,
  stage: (row) => [row.name('user'), row.name('target'), row.pastTime('created_at')],
  load: (session) =>
    loadPairs(session, {
      isOnBothRows: true,
      isSet: 'stored.blocked_at IS NOT NULL',
      timeColumn: 'blocked_at',
      set: { ...FOLLOW_ENDED, close_friend_at: NULL_TIME, blocked_at: timeSql('blocked_at') },
      end: { blocked_at: NULL_TIME },
    }),
  exportSql: exportPairsSql(
    ['user', 'target', `${isoTimeSql('blocked_at')} AS created_at`],
    'blocked_at IS NOT NULL',
  ),
};
