import { join } from 'node:path';
import type pg from 'pg';
import Postgrator from 'postgrator';
import type { Config } from './config.ts';
import { UsageError } from './errors.ts';
import { withConnection } from './stores/connection.ts';

export const MIGRATION_LOCK = 7_146_001;

// Comments, quoted text and dollar-quoted bodies are taken whole, since a semicolon in them ends nothing.
const STATEMENT = /(?:--.*|\/\*[^]*?\*\/|'[^']*'|"[^"]*"|(\$\w*\$)[^]*?\1|[^;])+/g;

/** Citus passes the whole text of a query on to the shards, so it must hold one statement. */
async function runEach(client: pg.Client, script: string): Promise<{ rows: unknown[] }> {
  let rows: unknown[] = [];
  for (const statement of script.match(STATEMENT) ?? [])
    if (statement.trim()) ({ rows } = await client.query(statement));
  return { rows };
}

const migrator = (client: pg.Client, folder: string): Postgrator =>
  new Postgrator({
    driver: 'pg',
    migrationPattern: join(folder, '*.sql'),
    schemaTable: 'fanline_migrations',
    newline: 'LF',
    execQuery: (script) => runEach(client, script),
  });

/** Applies all pending migrations or none, and returns their names. Concurrent runs take turns. */
export function migrate(config: Config, folder: string): Promise<string[]> {
  return withConnection(config, async (client) => {
    await client.query(`BEGIN; SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    const postgrator = migrator(client, folder);
    // A database that a later release has migrated is left as it is.
    const isAhead = Number(await postgrator.getDatabaseVersion()) > (await postgrator.getMaxVersion());
    const applied = isAhead ? [] : await postgrator.migrate();
    await client.query('COMMIT');
    return applied.map((migration) => migration.name);
  });
}

export function requireMigrated(config: Config, folder: string): Promise<void> {
  return withConnection(config, async (client) => {
    const postgrator = migrator(client, folder);
    if (Number(await postgrator.getDatabaseVersion()) < (await postgrator.getMaxVersion())) {
      throw new UsageError('The database lacks migrations; run `fanline migrate`');
    }
  });
}
