import type { Platform, Statement } from '@fanline/platform';

/**
 * Makes every timeline count as missing; an import runs it in its own transaction. The time keeps a database that
 * was restored from a backup from using an epoch twice.
 */
export const raiseEpochSql = (): string =>
  `UPDATE timeline_epoch SET epoch = greatest(epoch + 1, ${Date.now()})`;

const selectEpoch: Statement<{ epoch: bigint }> = {
  name: 'read-epoch',
  text: 'SELECT epoch FROM timeline_epoch',
};

export async function readEpoch({ db }: Platform): Promise<bigint> {
  const [row] = await db.query(selectEpoch);
  if (!row) throw new Error('The timeline_epoch table has lost its row');
  return row.epoch;
}
