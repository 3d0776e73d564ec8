// The benchmark uses this file too, so it has types.
import { join } from 'node:path';
import { withConnection } from '@fanline/platform';
import pg from 'pg';
import { readConfig } from '../../cli/src/config.ts';
import type { ServerProcess } from '../../cli/src/local/server-process.ts';
import { preparePostgres, type ServerOptions } from '../../cli/src/local/servers.ts';

/** The coordinator of a Citus cluster whose nodes all take the address's user and password. */
export const CITUS_URL = process.env.TEST_CITUS_URL;

/** On this very node; `withConnection` would go on to the coordinator. */
export async function runOnNode<Row extends object>(
  url: URL | string,
  text: string,
  ...values: unknown[]
): Promise<{ rows: Row[] }> {
  const client = new pg.Client({ connectionString: String(url) });
  await client.connect();
  return client.query<Row>(text, values).finally(() => client.end());
}

/** Whether the Postgres at this address has Citus among its installed extensions. */
export const offersCitus = async (url: string): Promise<boolean> =>
  (await runOnNode(url, `SELECT FROM pg_available_extensions WHERE name = 'citus'`)).rows.length > 0;

/** A coordinator and two workers, in that order, made from this machine's Postgres. */
export async function startCitusNodes(
  options: ServerOptions,
  flags: string[] = [],
): Promise<ServerProcess[]> {
  const nodes: ServerProcess[] = [];
  for (const name of ['coordinator', 'worker-1', 'worker-2']) {
    const node = await preparePostgres({ ...options, root: join(options.root, name) });
    // The nodes sign in to one another with this.
    node.spec.env.PGPASSWORD = options.password;
    node.spec.args.push(
      '-c',
      'shared_preload_libraries=citus',
      '-c',
      'citus.enable_statistics_collection=off',
    );
    node.spec.args.push('-c', 'citus.local_hostname=127.0.0.1', ...flags);
    nodes.push(await node.start());
  }
  return nodes;
}

/** The addresses of the nodes at TEST_CITUS_URL, the coordinator's first. */
export async function sharedCitusNodes(): Promise<string[]> {
  const { rows } = await runOnNode<{ nodename: string; nodeport: number }>(
    String(CITUS_URL),
    `SELECT nodename, nodeport FROM pg_dist_node WHERE groupid > 0 AND noderole = 'primary' ORDER BY nodeid`,
  );
  const workers = rows.map(
    ({ nodename, nodeport }) =>
      Object.assign(new URL(String(CITUS_URL)), { hostname: nodename, port: nodeport }).href,
  );
  return [String(CITUS_URL), ...workers];
}

/**
 * Citus joins databases, not servers, so a new one is made on every node and the nodes are added again. It gives the
 * database's address on each node.
 */
export async function createCitusDatabase(
  nodes: string[],
  name: string,
  shards = 4,
): Promise<{ urls: string[]; drop: () => Promise<unknown> }> {
  const [coordinator, ...workers] = nodes.map((node) => new URL(node)) as [URL, ...URL[]];
  const own = (node: URL | string): string => new URL(`/${name}`, node).href;
  const onEachNode = (work: (node: string) => Promise<unknown>): Promise<unknown> =>
    Promise.all(nodes.map(work));
  await onEachNode(async (node) => {
    await runOnNode(node, `CREATE DATABASE ${name}`);
    await runOnNode(node, `ALTER DATABASE ${name} SET citus.shard_count = ${shards}`);
    await runOnNode(own(node), 'CREATE EXTENSION citus');
  });
  const url = own(coordinator);
  await runOnNode(url, 'SELECT citus_set_coordinator_host($1, $2)', coordinator.hostname, coordinator.port);
  // Adding a node rewrites its roles, which all its databases share, so test files take turns.
  await withConnection(readConfig({ DATABASE_URL: coordinator.href }), async (turn) => {
    await turn.query('SELECT pg_advisory_lock(1)');
    for (const { hostname, port } of workers)
      await runOnNode(url, 'SELECT citus_add_node($1, $2)', hostname, port);
  });
  // The nodes keep connections to one another.
  return {
    urls: nodes.map(own),
    drop: () => onEachNode((node) => runOnNode(node, `DROP DATABASE ${name} WITH (FORCE)`)),
  };
}
