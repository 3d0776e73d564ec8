import pg from 'pg';
import type { Config } from '../settings/config.ts';
import { UsageError } from '../errors/errors.ts';

const DEFAULT_SCHEMA = 'fanline';
export const MIGRATIONS_TABLE = 'fanline_migrations';

// An old installation is in `public`, or wherever the search path led.
const INSTALLED = `SELECT nspname AS name, nspname = 'public' OR pg_table_is_visible(pg_class.oid) AS "isUsual"
  FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE relname = '${MIGRATIONS_TABLE}' AND relkind = 'r' ORDER BY nspname <> 'public', nspname`;

/** The schema that holds Fanline's tables, or will once it is migrated. */
export async function findSchema(client: pg.Client, { DATABASE_SCHEMA }: Config): Promise<string> {
  if (DATABASE_SCHEMA) return DATABASE_SCHEMA;
  const { rows } = await client.query<{ name: string; isUsual: boolean }>(INSTALLED);
  const found = rows.find(({ isUsual }) => isUsual) ?? rows.find(({ name }) => name === DEFAULT_SCHEMA);
  if (found || !rows[0]) return found?.name ?? DEFAULT_SCHEMA;
  throw new UsageError(
    `This database has Fanline in the schema ${rows[0].name}; set DATABASE_SCHEMA to that, or to ${DEFAULT_SCHEMA} for another installation`,
  );
}

export interface SchemaRights {
  role: string;
  exists: boolean;
  /** To create tables in the schema, or, if it does not exist, to create it. */
  mayCreate: boolean;
}

export async function rightsIn(client: pg.Client, schema: string): Promise<SchemaRights> {
  const { rows } = await client.query<SchemaRights>(
    `SELECT quote_ident(current_user) AS role, found.oid IS NOT NULL AS exists,
      coalesce(has_schema_privilege(found.oid, 'CREATE') AND has_schema_privilege(found.oid, 'USAGE'),
        has_database_privilege(current_database(), 'CREATE')) AS "mayCreate"
    FROM (SELECT) AS one LEFT JOIN pg_namespace found ON nspname = $1`,
    [schema],
  );
  return rows[0] as SchemaRights;
}

/** Why the role cannot migrate, and the statement that lets it. */
export const missingRight = ({ role, exists }: SchemaRights, schema: string): string =>
  exists
    ? `The role ${role} may not create tables in the schema ${schema}; as its owner, run: GRANT USAGE, CREATE ON SCHEMA ${schema} TO ${role}`
    : `The role ${role} may not create the schema ${schema}; as the database's owner, run: CREATE SCHEMA ${schema} AUTHORIZATION ${role}`;

/** `CREATE SCHEMA IF NOT EXISTS` would demand a right on the database even where the schema exists. */
export async function prepareSchema(client: pg.Client, schema: string): Promise<void> {
  const rights = await rightsIn(client, schema);
  if (!rights.mayCreate) throw new UsageError(missingRight(rights, schema));
  if (!rights.exists) await client.query(`CREATE SCHEMA ${pg.escapeIdentifier(schema)}`);
}
