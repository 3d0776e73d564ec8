// A process may connect to any node of a Citus cluster. Each node has advisory locks of its own, and only the coordinator
// has the unsharded tables and can migrate. So a process that is on a worker node also connects to the coordinator.
import type pg from 'pg';
import { UsageError } from '../errors/errors.ts';
import { Outage } from '../errors/outage.ts';

const HAS_CITUS = `SELECT WHERE to_regclass('pg_catalog.pg_dist_local_group') IS NOT NULL`;
const IS_WORKER = 'SELECT FROM pg_catalog.pg_dist_local_group WHERE groupid <> 0';
const READ_ADDRESS = `SELECT nodename AS host, nodeport AS port FROM pg_catalog.pg_dist_node
  WHERE groupid = 0 AND noderole = 'primary'`;

const gives = async (client: pg.ClientBase, text: string): Promise<boolean> =>
  (await client.query(text)).rows.length > 0;

/** If the client is on a worker node: its own address, with the host and port that the cluster has for the coordinator. */
export async function findCoordinator(client: pg.ClientBase, address: string): Promise<string | null> {
  if (!(await gives(client, HAS_CITUS)) || !(await gives(client, IS_WORKER))) return null;
  const [node] = (await client.query<{ host: string; port: number }>(READ_ADDRESS)).rows;
  if (!node)
    throw new UsageError(
      "DATABASE_URL is a Citus worker that does not know its coordinator; there, run: SELECT citus_set_coordinator_host('HOST', PORT)",
    );
  const host = node.host.includes(':') ? `[${node.host}]` : node.host;
  return Object.assign(new URL(address), { host: `${host}:${node.port}` }).href;
}

/** For each connection of an address that has led to the coordinator before. */
export async function requireCoordinator(client: pg.ClientBase): Promise<void> {
  if (await gives(client, IS_WORKER))
    throw new Outage(
      "One address has led to both Citus's coordinator and a worker; put only workers behind a load balancer",
    );
}
