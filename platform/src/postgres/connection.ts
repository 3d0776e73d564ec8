import type pg from 'pg';
import type { Config } from '../settings/config.ts';
import { PARSERS } from './parsers.ts';
import { connect, sessionSql, targetOf } from './target.ts';

export type BulkConnection = pg.Client;

/**
 * Runs the work on a connection of its own with no time limit, which on Citus is to the coordinator. For migrations, imports
 * and exports, never for a request.
 */
export async function withConnection<Result>(
  config: Config,
  work: (client: BulkConnection, schema: string) => Promise<Result>,
): Promise<Result> {
  const given = await targetOf(config);
  const target = given.coordinator ?? given;
  const client = await connect({ ...target.options, types: PARSERS });
  try {
    await client.query(
      `${sessionSql(target)}; SET statement_timeout = 0; SET idle_in_transaction_session_timeout = 0`,
    );
    return await work(client, target.schema);
  } finally {
    await client.end();
  }
}
