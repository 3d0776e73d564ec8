import type { Transfer } from '@fanline/platform';
import { exportPairsSql, loadOneSided, pairColumns, STAGED_PAIR } from '../relationships/bulk.ts';

export const dismissalsTransfer: Transfer = {
  name: 'dismissals',
  columns: pairColumns('dismisser', 'dismissed'),
  required: 2,
  isPair: true,
  onlyHides: true,
  staged: STAGED_PAIR,
  stage: (row) => [row.name('user'), row.name('target')],
  load: loadOneSided([], 'stored.dismissed IS NOT TRUE', { dismissed: 'true' }),
  exportSql: exportPairsSql(['user', 'target'], 'dismissed'),
};
