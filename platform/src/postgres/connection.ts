import pg from 'pg';
import { required, type Config } from '../config.ts';
import { PARSERS } from './parsers.ts';

export type BulkConnection = pg.Client;

/** Runs the work on a connection of its own with no time limit. For migrations, imports and exports, never for a request. */
export async function withConnection<Result>(
  config: Config,
  work: (client: BulkConnection) => Promise<Result>,
): Promise<Result> {
  const client = new pg.Client({
    connectionString: required(config, 'DATABASE_URL'),
    connectionTimeoutMillis: 5000,
    application_name: 'fanline',
    types: PARSERS,
  });
  // The failing query reports the error; unheard, the event would end the process.
  client.on('error', () => {});
  await client.connect();
  try {
    await client.query(`SET TimeZone = 'UTC'; SET jit = off`);
    return await work(client);
  } finally {
    await client.end();
  }
}
