import { CREATED_AT_HEADERS, headers, isoTimeSql, type Transfer } from '@fanline/platform';
import { TIME_TYPE } from '../accounts/bulk-create.ts';
import { exportPairsSql, loadOneSided, pairColumns, STAGED_PAIR } from '../relationships/bulk.ts';

export const mutesTransfer: Transfer = {
  name: 'mutes',
  columns: {
    ...pairColumns('muter', 'muted'),
    until: headers('expiresat expires muteduntil'),
    created_at: CREATED_AT_HEADERS,
  },
  signs: { headers: ['hidenotifications'], file: 'muted_accounts.csv' },
  required: 2,
  isPair: true,
  onlyHides: true,
  staged: { ...STAGED_PAIR, at: TIME_TYPE, until: TIME_TYPE },
  stage: (row) => [row.name('user'), row.name('target'), row.pastTime('created_at'), row.time('until')],
  load: loadOneSided(
    ['at', 'until'],
    'stored.muted_at IS NULL OR stored.muted_until IS DISTINCT FROM until',
    {
      muted_at: 'coalesce(at, now())',
      muted_until: 'until',
    },
  ),
  exportSql: exportPairsSql(
    ['user', 'target', `${isoTimeSql('muted_at')} AS created_at`, `${isoTimeSql('muted_until')} AS until`],
    'muted_at IS NOT NULL',
  ),
};
