import {
  distributeTables,
  isDistributed,
  migrate as applyMigrations,
  READ_COMPLETED,
  UNFINISHED_UPGRADE,
  withConnection,
} from '@fanline/platform';
import { TABLES } from '../features.ts';
import { MIGRATIONS } from '../files.ts';
import { commandConfig } from '../local/running.ts';

export async function migrate({ citus, finish }: { citus?: boolean; finish?: boolean }): Promise<void> {
  const config = commandConfig();
  const applied = await applyMigrations(config, MIGRATIONS, console.error, { finish });
  console.log(applied.length > 0 ? `Applied: ${applied.join(', ')}.` : 'The database is up to date.');
  if (!(await withConnection(config, (client) => client.query(READ_COMPLETED))).rowCount)
    console.error(UNFINISHED_UPGRADE);
  // The new tables of a sharded installation are sharded too.
  if (!citus && !(await isDistributed(config))) return;
  const distributed = await distributeTables(config, TABLES);
  console.log(
    distributed.length > 0 ? `Distributed: ${distributed.join(', ')}.` : 'Every table is distributed.',
  );
}
