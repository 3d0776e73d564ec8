import type { Transfer } from '@fanline/platform';
import { exportPairsSql, loadPairs, pairColumns, STAGED_PAIR } from '../relationships/bulk.ts';

export const dismissalsTransfer: Transfer = {
  name: 'dismissals',
  columns: pairColumns('dismisser', 'dismissed'),
  required: 2,
  isPair: true,
  onlyHides: true,
  staged: STAGED_PAIR,
  stage: (row) => [row.name('user'), row.name('target'), null],
  load: (session) =>
    loadPairs(session, {
      isSet: 'stored.dismissed',
      set: { dismissed: 'true' },
      end: { dismissed: 'false' },
    }),
  exportSql: exportPairsSql(['user', 'target'], 'dismissed'),
};
