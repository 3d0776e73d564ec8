import {
  countMigrations,
  READ_COMPLETED,
  missingRight,
  rightsIn,
  UNFINISHED_UPGRADE,
  withConnection,
  type Runtime,
} from '@fanline/platform';
import { TABLES } from '../features.ts';
import { MIGRATIONS } from '../files.ts';
import { importFault } from '../transfer/session.ts';
import { advice, fault, faultFrom, ok, type Finding } from './finding.ts';

const OLDEST_VERSION = 14;

interface Server {
  version: number;
  encoding: string;
  isReadOnly: boolean;
}

const DESCRIBE = `SELECT current_setting('server_version_num')::int / 10000 AS version,
  current_setting('server_encoding') AS encoding, current_setting('transaction_read_only')::boolean AS "isReadOnly"`;

const FIND_TABLE =
  'SELECT tablename AS name FROM pg_tables WHERE schemaname = $1 AND tablename = ANY($2) LIMIT 1';

export function checkPostgres({ config }: Runtime): Promise<Finding[]> {
  return withConnection(config, async (client, schema) => {
    const { version, encoding, isReadOnly } = (await client.query<Server>(DESCRIBE)).rows[0] as Server;
    const findings = [ok(`version ${version} answers; Fanline's schema is ${schema}`)];
    if (version < OLDEST_VERSION) findings.push(fault(`Fanline needs Postgres ${OLDEST_VERSION} or later`));
    if (encoding !== 'UTF8')
      findings.push(fault(`The database's encoding is ${encoding}; use a UTF8 database`));
    if (isReadOnly)
      findings.push(
        fault(
          'The connection is read-only; point DATABASE_URL at the primary, or turn default_transaction_read_only off',
        ),
      );
    const { applied, pending } = await countMigrations(client, MIGRATIONS);
    const {
      rows: [taken],
    } = await client.query<{ name: string }>(FIND_TABLE, [schema, applied > 0 ? [] : Object.keys(TABLES)]);
    if (taken) {
      findings.push(
        fault(
          `The schema ${schema} already has a table ${taken.name}; give Fanline a schema of its own with DATABASE_SCHEMA`,
        ),
      );
    } else if (pending > 0) {
      const rights = await rightsIn(client, schema);
      const state = applied > 0 ? `The schema lacks ${pending} migrations` : 'Fanline is not installed yet';
      findings.push(
        fault(rights.mayCreate ? `${state}; run \`fanline migrate\`` : missingRight(rights, schema)),
      );
    } else if (!(await client.query(READ_COMPLETED)).rowCount) {
      findings.push(advice(UNFINISHED_UPGRADE));
    }
    const whyNoImport = await importFault(client);
    return whyNoImport ? [...findings, advice(whyNoImport)] : findings;
  }).catch((error: unknown) => [
    faultFrom(error, [
      [/does not support SSL/, 'use sslmode=prefer, or turn on TLS in the server'],
      [/no encryption/, 'add ?sslmode=require to DATABASE_URL'],
    ]),
  ]);
}
