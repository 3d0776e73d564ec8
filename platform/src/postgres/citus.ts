import type { Config } from '../settings/config.ts';
import { UsageError } from '../errors/errors.ts';
import { withConnection } from './connection.ts';
import { takeMigrationLock } from './migrations.ts';
import { installNodeFunction } from './node-function.ts';
import { dropGuardSql, findDistributed, guardTables, HAS_CITUS, isGuarded } from './release-guard.ts';
import type { Table } from './table.ts';

/** The Citus call that places the table; null if it stays on the coordinator. */
function placementOf(name: string, table: Table): string | null {
  if ('owner' in table)
    return `create_distributed_table('${name}', '${table.owner}', colocate_with => '${name === 'users' ? 'none' : 'users'}')`;
  if ('shardBy' in table) return `create_distributed_table('${name}', '${table.shardBy}')`;
  return table.unsharded === 'everywhere' ? `create_reference_table('${name}')` : null;
}

export const isDistributed = async (config: Config): Promise<boolean> =>
  (await withConnection(config, findDistributed)).includes('users');

/** Distributes the tables that are not distributed yet, with their rows, and returns their names. It installs the node function too. */
export function distributeTables(config: Config, tables: Record<string, Table>): Promise<string[]> {
  return withConnection(config, async (client, schema) => {
    await takeMigrationLock(client);
    const { rowCount } = await client.query(HAS_CITUS);
    if (!rowCount)
      throw new UsageError(
        'This database has no Citus; run CREATE EXTENSION citus and add the workers first',
      );
    const placed = await findDistributed(client);
    const distributed: string[] = [];
    // The other tables are placed beside `users`, so it goes first.
    for (const name of new Set(['users', ...Object.keys(tables)])) {
      const placement = tables[name] && placementOf(name, tables[name]);
      if (!placement || placed.includes(name)) continue;
      // The rows are copied to the shards; left on the coordinator too, they would outlive their deletion.
      await client.query(
        `BEGIN; ${dropGuardSql(name)}; SELECT ${placement}; SELECT truncate_local_data_after_distributing_table('${name}'); COMMIT`,
      );
      distributed.push(name);
    }
    if (distributed.length > 0 && (await isGuarded(client))) await guardTables(client, distributed);
    await client.query('BEGIN');
    for (const statement of installNodeFunction(schema)) await client.query(statement);
    await client.query('COMMIT');
    return distributed;
  });
}
