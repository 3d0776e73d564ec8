// The finishing step of an upgrade. The top of `prisma/migrations/finish/release-3.sql` says how a script is run.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { BulkConnection } from './connection.ts';
import { MAX_ID } from './ids.ts';
import { guardTables, outwaitTransactions } from './release-guard.ts';
import { inShortTransaction, statementsOf } from './scripts.ts';

export const FINISH = 'finish-upgrade';

const ACCOUNTS_IN_A_RANGE = 500;
const READ_RANGE_END = `SELECT id FROM users WHERE id > $1 ORDER BY id OFFSET ${ACCOUNTS_IN_A_RANGE - 1} LIMIT 1`;

async function runStatement(
  client: BulkConnection,
  text: string,
  say: (line: string) => void,
): Promise<void> {
  const repeat = async (values: bigint[]): Promise<void> => {
    while ((await inShortTransaction(client, FINISH, () => client.query(text, values), say)).rows.length > 0);
  };
  if (!text.replaceAll(/--.*/g, '').includes('$1')) return repeat([]);
  for (let after = -1n; after < MAX_ID;) {
    const last = (await client.query<{ id: bigint }>(READ_RANGE_END, [after])).rows[0]?.id ?? MAX_ID;
    await repeat([after, last]);
    after = last;
  }
}

/** Shuts earlier releases out of the tables, and runs each release's script that has not yet run to its end. False if none is left. */
export async function finishUpgrade(
  client: BulkConnection,
  folder: string,
  tables: string[],
  say: (line: string) => void,
): Promise<boolean> {
  const { rows } = await client.query<{ release: number }>(
    'SELECT release FROM finished_upgrades WHERE is_complete',
  );
  const releases = (await readdir(join(folder, 'finish')))
    .map((name) => Number(/\d+/.exec(name)?.[0]))
    .filter((release) => release > 0 && !rows.some((row) => row.release === release))
    .toSorted((a, b) => a - b);
  if (releases.length === 0) return false;
  await guardTables(client, tables);
  await outwaitTransactions(client, say);
  for (const release of releases) {
    const script = await readFile(join(folder, 'finish', `release-${release}.sql`), 'utf8');
    for (const statement of statementsOf(script)) await runStatement(client, statement, say);
    await client.query('UPDATE finished_upgrades SET is_complete = true WHERE release = $1', [release]);
  }
  return true;
}
