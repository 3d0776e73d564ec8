// A timeline carries the stamp that was current when it was filled, and one with any other stamp reads as missing.
// The stamp has two parts: the epoch, which all readers share, and the number of follows that the reader has started.
// So a new follow shows at once. `fanline rebuild --all`, a large import, and a restart or restore of Postgres raise the epoch.
import { defineRead, type Platform, type Statement } from '@fanline/platform';

/**
 * Makes every timeline read as missing. The time keeps a database that was restored from a backup from using an
 * epoch twice.
 */
export const raiseEpochSql = (): string =>
  `UPDATE timeline_epoch SET epoch = greatest(epoch + 1, ${Date.now()})`;

/** A database that has been restored, or has failed over, may lack changes that the timelines were built on. */
export const raiseEpochForRun = ({ db }: Platform, run: string): Promise<unknown> =>
  db.coordinator.query(
    { text: `${raiseEpochSql()}, database_run = $1 WHERE database_run IS DISTINCT FROM $1` },
    run,
  );

export interface StampParts {
  epoch: bigint;
  followsStarted: number | null;
}

/** The select list for StampParts, in a statement that reads `timeline_epoch`. */
export const stampSql = (readerId: string): string =>
  `epoch, (SELECT follows_started FROM following_counts WHERE user_id = ${readerId}) AS "followsStarted"`;

// The epoch is a time in milliseconds, so it fits in the lower bits.
export const toStamp = ({ epoch, followsStarted }: StampParts): bigint =>
  (BigInt(followsStarted ?? 0) << 48n) + epoch;

const selectStamp = defineRead<StampParts>({
  name: 'read-stamp',
  types: { readerId: 'bigint' },
  text: `SELECT ${stampSql(':readerId')} FROM timeline_epoch`,
});

export async function readStamp({ db }: Platform, readerId: bigint): Promise<bigint> {
  const [row] = await selectStamp(db, { readerId });
  if (!row) throw new Error('The timeline_epoch table has lost its row');
  return toStamp(row);
}

const selectStamps: Statement<StampParts & { id: bigint }> = {
  name: 'read-stamps',
  text: `SELECT users.id, ${stampSql('users.id')} FROM timeline_epoch CROSS JOIN users WHERE users.id = ANY($1::bigint[])`,
};

export const readStamps = async ({ db }: Platform, readerIds: bigint[]): Promise<Map<bigint, bigint>> =>
  new Map((await db.query(selectStamps, readerIds)).map((row) => [row.id, toStamp(row)]));
