import type { BulkSession, Tally } from './bulk.ts';

/** A table whose rows are a key and a `created_at`, and of which one owner may have only `most`. */
interface BoundedTable {
  table: string;
  /** The owner's column comes first. */
  key: string;
  most?: number;
  /** What a row beyond that is told. */
  fault?: string;
  /** The columns that tell a reader which row it is, from `changes` and `staged`. */
  shown: string;
}

/**
 * Stores the rows of the table `given`, which has the key, `line` and `at`. The table `kept` has the stored rows of their
 * owners, who must be locked. It leaves the new and changed rows in the table `changes`.
 */
export async function storeBounded(
  session: BulkSession,
  { table, key, most, fault, shown }: BoundedTable,
): Promise<Tally> {
  if (most)
    await session.reject(`SELECT line, '${fault}' FROM (
    SELECT line, row_number() OVER (PARTITION BY ${key.split(',')[0]} ORDER BY created_at IS NULL, line) AS number
    FROM given FULL JOIN kept USING (${key})) AS rows WHERE number > ${most}`);
  const changed = await session.derive(
    'changes',
    `SELECT line, ${key}, coalesce(at, now()) AS at, created_at IS NULL AS is_new FROM given LEFT JOIN kept USING (${key})
    WHERE line IN (SELECT line FROM staged) AND (created_at IS NULL OR (${session.isSync} AND at <> created_at))`,
  );
  await session.show('add', `SELECT ${shown} FROM changes JOIN staged USING (line) WHERE is_new`);
  await session.show('update', `SELECT ${shown} FROM changes JOIN staged USING (line) WHERE NOT is_new`);
  await session.run(`INSERT INTO ${table} (${key}, created_at) SELECT ${key}, at FROM changes
    ON CONFLICT (${key}) DO UPDATE SET created_at = excluded.created_at`);
  const updated = await session.count('changes WHERE NOT is_new');
  return {
    imported: changed - updated,
    updated,
    'repeats skipped': (await session.count('staged')) - changed,
  };
}
