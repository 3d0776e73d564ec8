// Migrations are plain SQL, because Prisma's own migration engine would have to be downloaded.
import { join } from 'node:path';
import Postgrator from 'postgrator';
import type { Config } from '../settings/config.ts';
import { UsageError } from '../errors/errors.ts';
import { pause } from '../process/pause.ts';
import { withConnection, type BulkConnection } from './connection.ts';
import { FINISH, finishUpgrade } from './finish.ts';
import { MIGRATION_LOCK } from './locks.ts';
import { MIGRATIONS_TABLE, prepareSchema } from './schema.ts';
import { inShortTransaction, statementsOf } from './scripts.ts';

const IS_CONCURRENT = /^\s*(CREATE|DROP) (UNIQUE )?INDEX CONCURRENTLY/im;
const CONCURRENT_INDEX = /^\s*CREATE (?:UNIQUE )?INDEX CONCURRENTLY (?:IF NOT EXISTS )?(\w+)\s+ON (\w+)/im;
const IS_INDEX_OF = 'SELECT FROM pg_index WHERE indexrelid = to_regclass($1) AND indrelid = to_regclass($2)';
const NAME_TAKEN = '42P07';
const NEW_TABLE = /(?<=^CREATE TABLE )\w+/gm;

/** Sends the statements one at a time, because Citus passes the whole text of a query on to the shards. */
async function runEach(client: BulkConnection, script: string): Promise<{ rows: unknown[] }> {
  let rows: unknown[] = [];
  for (const statement of statementsOf(script)) {
    // A concurrent build that was interrupted leaves an unusable index under the same name.
    const [, index, table] = CONCURRENT_INDEX.exec(statement) ?? [];
    if (index && (await client.query(IS_INDEX_OF, [index, table])).rowCount)
      await client.query(`DROP INDEX CONCURRENTLY ${index}`);
    ({ rows } = await client.query(statement));
  }
  return { rows };
}

const migrator = (client: BulkConnection, folder: string): Postgrator =>
  new Postgrator({
    driver: 'pg',
    migrationPattern: join(folder, '*.sql'),
    schemaTable: MIGRATIONS_TABLE,
    newline: 'LF',
    // Postgrator would find its table in any schema, so another installation's would pass for this one's.
    execQuery: (script) =>
      runEach(
        client,
        script.replace(
          /(?<=FROM INFORMATION_SCHEMA\.COLUMNS\s+WHERE)/,
          ' table_schema = current_schema() AND',
        ),
      ),
  });

/** Holds the lock until the connection closes. It polls, since a concurrent index build would wait for a waiting statement. */
export async function takeMigrationLock(client: BulkConnection): Promise<void> {
  const attempt = `SELECT WHERE pg_try_advisory_lock(${MIGRATION_LOCK})`;
  while ((await client.query(attempt)).rowCount === 0) await pause(100);
}

/**
 * Applies the pending migrations in order, and returns their names. Concurrent runs take turns. Each migration is one
 * transaction, except one that builds an index concurrently, which Postgres allows only outside a transaction.
 * `finish` then shuts the previous release out for good. Unless it is given, only a new installation does that.
 */
export function migrate(
  config: Config,
  folder: string,
  say: (line: string) => void = () => {},
  { finish }: { finish?: boolean } = {},
): Promise<string[]> {
  return withConnection(config, async (client, schema) => {
    await takeMigrationLock(client);
    const postgrator = migrator(client, folder);
    const current = Number(await postgrator.getDatabaseVersion());
    const known = await postgrator.getMigrations();
    await postgrator.validateMigrations(current);
    const pending = known
      .filter(({ version }) => version > current)
      .toSorted((a, b) => a.version - b.version);
    if (pending.length > 0) await prepareSchema(client, schema);
    for (const { version, name, getSql } of pending) {
      const apply = (): Promise<unknown> => postgrator.migrate(String(version));
      const applying = IS_CONCURRENT.test(getSql()) ? apply() : inShortTransaction(client, name, apply, say);
      await applying.catch((error: NodeJS.ErrnoException) => {
        if (error.code !== NAME_TAKEN) throw error;
        throw new UsageError(
          `In the schema ${schema}, ${error.message}; give Fanline a schema of its own with DATABASE_SCHEMA`,
        );
      });
    }
    // The schema may hold the app's tables too, so only the migrations tell which are Fanline's.
    const tables = [MIGRATIONS_TABLE, ...known.flatMap(({ getSql }) => getSql().match(NEW_TABLE) ?? [])];
    const hasFinished = (finish ?? current === 0) && (await finishUpgrade(client, folder, tables, say));
    return [...pending.map(({ name }) => name), ...(hasFinished ? [FINISH] : [])];
  });
}

/** How many migrations the database has had, and how many it lacks. */
export async function countMigrations(
  client: BulkConnection,
  folder: string,
): Promise<{ applied: number; pending: number }> {
  const postgrator = migrator(client, folder);
  const applied = Number(await postgrator.getDatabaseVersion());
  return {
    applied,
    pending: (await postgrator.getMigrations()).filter(({ version }) => version > applied).length,
  };
}

export function requireMigrated(config: Config, folder: string): Promise<void> {
  return withConnection(config, async (client, schema) => {
    if ((await countMigrations(client, folder)).pending > 0)
      throw new UsageError(`The database lacks migrations in the schema ${schema}; run \`fanline migrate\``);
  });
}
