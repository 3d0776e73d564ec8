// Shuts earlier releases out of the database, with no help from their code. Each table gets an object that calls a function.
// The function is declared immutable, so Postgres calls it while it plans a statement on that table. It raises an error
// in a session of an earlier release, and does nothing in any other, such as the app's or pg_dump's.
//
// The object is a statistics object, which needs no scan and blocks no write. Citus cannot distribute one that has an
// expression, so a distributed table gets an empty index. Planning a plain INSERT looks at neither, so a default of the
// outbox calls the function too. Row security would not do, since a superuser passes it.
import { pause } from '../process/pause.ts';
import type { BulkConnection } from './connection.ts';
import { RELEASE } from './release.ts';

const GUARD = 'fanline_guard';
export const HAS_CITUS = `SELECT FROM pg_extension WHERE extname = 'citus'`;

// A session gives its release in `fanline.release`. Those from before that setting are known by their name.
const CREATE_FUNCTION = `CREATE OR REPLACE FUNCTION ${GUARD}() RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$ BEGIN
  IF coalesce(nullif(current_setting('fanline.release', true), '')::int < ${RELEASE}, current_setting('application_name') ~ '^fanline($| - )')
    THEN RAISE 'This database has been upgraded to release ${RELEASE} of Fanline, and no earlier release can use it';
  END IF;
  RETURN false;
END $$`;

// A transaction that is under way need not plan again before it commits.
const FIND_OLDER = `SELECT FROM pg_stat_activity
  WHERE datname = current_database() AND application_name ~ '^fanline($| - )' AND xact_start < $1::timestamptz`;

export async function findDistributed(client: BulkConnection): Promise<string[]> {
  if (!(await client.query(HAS_CITUS)).rowCount) return [];
  const { rows } = await client.query<{ name: string }>(
    `SELECT logicalrelid::text AS name FROM pg_dist_partition WHERE partmethod <> 'n' OR repmodel = 't'`,
  );
  return rows.map(({ name }) => name);
}

export const isGuarded = async (client: BulkConnection): Promise<boolean> =>
  (await client.query(`SELECT WHERE to_regproc('${GUARD}') IS NOT NULL`)).rowCount === 1;

/** For a table that is about to be distributed. */
export const dropGuardSql = (table: string): string => `DROP STATISTICS IF EXISTS ${GUARD}_${table}`;

/** Each guard is made anew, since that is what makes sessions plan their prepared statements again. */
export async function guardTables(client: BulkConnection, tables: string[]): Promise<void> {
  const distributed = await findDistributed(client);
  await client.query(CREATE_FUNCTION);
  await client.query(`GRANT EXECUTE ON FUNCTION ${GUARD} TO PUBLIC`);
  for (const table of tables) {
    const name = `${GUARD}_${table}`;
    if (distributed.includes(table)) {
      await client.query(`DROP INDEX CONCURRENTLY IF EXISTS ${name}`);
      await client.query(`CREATE INDEX CONCURRENTLY ${name} ON ${table} ((0)) WHERE ${GUARD}()`);
    } else {
      await client.query(`${dropGuardSql(table)};
        CREATE STATISTICS ${name} ON (${GUARD}()) FROM ${table}; ALTER STATISTICS ${name} SET STATISTICS 0`);
    }
  }
}

/** Once the tables are guarded, waits for the last writes of an earlier release. */
export async function outwaitTransactions(
  client: BulkConnection,
  say: (line: string) => void,
): Promise<void> {
  const { rows } = await client.query<{ now: string }>('SELECT now()::text AS now');
  for (let round = 1; (await client.query(FIND_OLDER, [rows[0]?.now])).rowCount; round++) {
    if (round === 30)
      say('The finish is waiting for a long transaction of Fanline, such as an import, to end');
    await pause(100);
  }
}
