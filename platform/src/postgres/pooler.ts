// Fanline's connections carry settings and prepared statements. A pooler in transaction mode would lose them, and hand
// them to the app's own connections.
import type pg from 'pg';
import { UsageError } from '../errors/errors.ts';

const ROUNDS = 4;

const serverProcessOf = async (client: pg.Client): Promise<number | undefined> =>
  (await client.query<{ pid: number }>('SELECT pg_catalog.pg_backend_pid() AS pid')).rows[0]?.pid;

/** Postgres tells a client its real process id when it connects. A pooler makes one up. */
export const isPooled = async (client: pg.Client): Promise<boolean> =>
  (await serverProcessOf(client)) !== (client as unknown as { processID: number }).processID;

/** Refuses a pooler that does not give each of the two clients one server connection of its own. It leaves nothing set. */
export async function requireSessionMode(clients: [pg.Client, pg.Client]): Promise<void> {
  // Some poolers stop sharing a connection at its first SET. PgBouncer keeps this one setting for each client.
  for (const client of clients) await client.query(`SET application_name = 'fanline'`);
  const seen = clients.map(() => new Set<number | undefined>());
  for (let round = 0; round < ROUNDS; round++) {
    // Two in a row catch a pool that rotates its connections. Taking turns catches one that reuses the latest.
    for (const [index, client] of clients.entries())
      seen[index]?.add(await serverProcessOf(client)).add(await serverProcessOf(client));
  }
  const processes = seen.flatMap((own) => [...own]);
  if (processes.length !== 2 || processes[0] === processes[1])
    throw new UsageError(
      'DATABASE_URL leads to a pooler in transaction or statement mode; use the direct address of Postgres, or a pool in session mode (for PgBouncer, pool_mode = session)',
    );
}
