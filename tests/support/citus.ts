import { readConfig, withConnection } from '@fanline/platform';

/** The coordinator of a Citus cluster whose nodes all take the address's user and password. */
export const CITUS_URL = process.env.TEST_CITUS_URL;

const SHARDS = 4;

const run = (url, text, ...values) =>
  withConnection(readConfig({ DATABASE_URL: String(url) }), (client) => client.query(text, values));

/** Citus joins databases, not servers, so a new one is made on every node and the nodes are added again. */
export async function createCitusDatabase(name) {
  const { rows } = await run(
    CITUS_URL,
    `SELECT nodename, nodeport FROM pg_dist_node WHERE groupid > 0 AND noderole = 'primary'`,
  );
  const coordinator = new URL(CITUS_URL);
  const workers = rows.map(({ nodename, nodeport }) =>
    Object.assign(new URL(CITUS_URL), { hostname: nodename, port: nodeport }),
  );
  const own = (node) => new URL(`/${name}`, node).href;
  const onEachNode = (work) => Promise.all([coordinator, ...workers].map(work));
  await onEachNode(async (node) => {
    await run(node, `CREATE DATABASE ${name}`);
    await run(node, `ALTER DATABASE ${name} SET citus.shard_count = ${SHARDS}`);
    await run(own(node), 'CREATE EXTENSION citus');
  });
  const url = own(coordinator);
  await run(url, 'SELECT citus_set_coordinator_host($1, $2)', coordinator.hostname, coordinator.port);
  // Adding a node rewrites its roles, which all its databases share, so test files take turns.
  await withConnection(readConfig({ DATABASE_URL: CITUS_URL }), async (turn) => {
    await turn.query('SELECT pg_advisory_lock(1)');
    for (const { hostname, port } of workers) await run(url, 'SELECT citus_add_node($1, $2)', hostname, port);
  });
  // The nodes keep connections to one another.
  return { url, drop: () => onEachNode((node) => run(node, `DROP DATABASE ${name} WITH (FORCE)`)) };
}
