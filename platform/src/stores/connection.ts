import pg from 'pg';
import { required, type Config } from '../config.ts';
import { BIGINT_TYPES } from './postgres.ts';

/** A connection of its own with no time limit, for migrations and bulk work. */
export async function withConnection<Result>(
  config: Config,
  work: (client: pg.Client) => Promise<Result>,
): Promise<Result> {
  const client = new pg.Client({
    connectionString: required(config, 'DATABASE_URL'),
    connectionTimeoutMillis: 5000,
    application_name: 'fanline',
    types: BIGINT_TYPES,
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
