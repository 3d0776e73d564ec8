import { CREATED_AT_HEADERS, headers, isoTimeSql, type BulkSession, type Transfer } from '@fanline/platform';
import { TIME_TYPE } from '../accounts/bulk-create.ts';
import { NULL_TIME } from '../relationships/bulk-change.ts';
import { exportPairsSql, loadPairs, pairColumns, STAGED_PAIR, timeSql } from '../relationships/bulk.ts';

/** SQL for the end of a mute. Only `--sync` makes it earlier, and only if the file has the column. */
function untilSql(session: BulkSession): string {
  if (!session.isSync)
    return `CASE WHEN stored.muted_at IS NULL OR stored.muted_until < coalesce(until, 'infinity') THEN until ELSE stored.muted_until END`;
  return session.hasColumn('until')
    ? 'until'
    : 'CASE WHEN stored.muted_until > now() THEN stored.muted_until END';
}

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
  isNeverSkipped: true,
  staged: { ...STAGED_PAIR, until: TIME_TYPE },
  stage: (row) => [row.name('user'), row.name('target'), row.pastTime('created_at'), row.time('until')],
  load(session) {
    const until = untilSql(session);
    return loadPairs(session, {
      columns: ['until'],
      isSet: 'stored.muted_at IS NOT NULL',
      timeColumn: 'muted_at',
      differs: `stored.muted_until IS DISTINCT FROM ${until}`,
      set: { muted_at: timeSql('muted_at'), muted_until: until },
      end: { muted_at: NULL_TIME, muted_until: NULL_TIME },
    });
  },
  exportSql: exportPairsSql(
    ['user', 'target', `${isoTimeSql('muted_at')} AS created_at`, `${isoTimeSql('muted_until')} AS until`],
    'muted_at IS NOT NULL',
  ),
};
