// A timeline carries the stamp that was current when it was filled, and one with any other stamp reads as missing.
// The stamp has two parts: the epoch, which all readers share, and the number of follows that the reader has started.
// So a new follow shows at once. `fanline rebuild --all`, a large import, and a restart or restore of Postgres raise the epoch.
import {
  backgroundContext,
  defineLoader,
  defineOwnRead,
  journalCall,
  keptInMemory,
  perRequestByKey,
} from '@fanline/platform';
import type { Context, Database, Platform, Statement } from '@fanline/platform';

const readEpoch: Statement<{ epoch: bigint }> = {
  name: 'read-epoch',
  text: 'SELECT epoch FROM timeline_epoch',
};

const loadEpoch = keptInMemory(
  'epoch',
  defineLoader<'now', { epoch: bigint }>({ fetch: (db) => db.lookUp(readEpoch), keyOf: () => 'now' }),
);

/** The time keeps a database that was restored from a backup from using an epoch twice. */
export const raiseEpochSql = (): string =>
  `UPDATE timeline_epoch SET epoch = greatest(epoch + 1, ${Date.now()})`;

/** Makes every timeline read as missing. Given a run of the database, it does so only once for that run. */
export const raiseEpoch = (db: Database, run?: string): Promise<unknown> =>
  db.commitAfter(
    [journalCall([loadEpoch.nameOf('now')])],
    run === undefined
      ? [{ text: raiseEpochSql() }]
      : [{ text: `${raiseEpochSql()}, database_run = $1 WHERE database_run IS DISTINCT FROM $1` }, run],
  );

const readCounts = defineOwnRead<[followsStarted: number, routeChanges: number]>({
  name: 'read-reader-counts',
  types: { readerId: 'bigint' },
  text: 'SELECT ARRAY[follows_started, route_changes] FROM following_counts WHERE user_id = :readerId',
});

interface ReaderCounts {
  followsStarted: number;
  routeChanges: number;
}

const countsOnce = perRequestByKey<bigint, Promise<ReaderCounts>>();

/** One row tells whether what is kept of a reader's follows, spaces and tags still holds. */
export const loadReaderCounts = (context: Context, readerId: bigint): Promise<ReaderCounts> =>
  countsOnce(context, readerId, async () => {
    const [followsStarted, routeChanges] = (await readCounts(context.platform.db, { readerId })) ?? [0, 0];
    return { followsStarted, routeChanges };
  });

/** As it was at some moment since the request began. */
export async function loadStamp(context: Context, readerId: bigint): Promise<bigint> {
  const [row, { followsStarted }] = await Promise.all([
    loadEpoch(context, 'now'),
    loadReaderCounts(context, readerId),
  ]);
  if (!row) throw new Error('The timeline_epoch table has lost its row');
  // The epoch is a time in milliseconds, so it fits in the lower bits.
  return (BigInt(followsStarted) << 48n) + row.epoch;
}

export const readStamp = (platform: Platform, readerId: bigint): Promise<bigint> =>
  loadStamp(backgroundContext(platform, 'stamp'), readerId);

export async function readStamps(platform: Platform, readerIds: bigint[]): Promise<Map<bigint, bigint>> {
  const context = backgroundContext(platform, 'stamps');
  return new Map(await Promise.all(readerIds.map(async (id) => [id, await loadStamp(context, id)] as const)));
}
