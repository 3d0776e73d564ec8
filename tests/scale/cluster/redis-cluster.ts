import { join } from 'node:path';
import { Redis } from 'ioredis';
import { freePort } from '../../../cli/src/local/server-process.ts';
import { prepareRedis } from '../../../cli/src/local/servers.ts';
import { until } from '../../support/launch.ts';

const SLOT_RANGES = [
  [0, 5460],
  [5461, 10_922],
  [10_923, 16_383],
];

async function startNode(options, number) {
  const server = await prepareRedis({ ...options, root: join(options.root, `redis-${number}`) });
  const busPort = await freePort();
  const flags = `--cluster-enabled yes --cluster-port ${busPort} --cluster-node-timeout 2000 --repl-diskless-sync-delay 0`;
  const node = {
    url: server.spec.url,
    address: ['127.0.0.1', new URL(server.spec.url).port, busPort],
    start: () => server.start(...flags.split(' ')),
    kill: () => server.stop('SIGKILL'),
    async call(...command) {
      const redis = new Redis(server.spec.url, { retryStrategy: null });
      return redis.call(...command).finally(() => redis.disconnect());
    },
    has: async (text, ...command) => (await node.call(...command)).includes(text),
  };
  await node.start();
  return node;
}

/** Three primaries, each with a replica. */
export async function startRedisCluster(options) {
  const nodes = await Promise.all([0, 1, 2, 3, 4, 5].map((number) => startNode(options, number)));
  for (const [index, range] of SLOT_RANGES.entries()) {
    await nodes[index].call('CLUSTER', 'SET-CONFIG-EPOCH', index + 1);
    await nodes[index].call('CLUSTER', 'ADDSLOTSRANGE', ...range);
  }
  for (const [index, node] of nodes.entries())
    for (const other of nodes.slice(0, index)) await node.call('CLUSTER', 'MEET', ...other.address);
  for (const [index, replica] of nodes.slice(3).entries()) {
    const id = await nodes[index].call('CLUSTER', 'MYID');
    await until(() => replica.has(id, 'CLUSTER', 'NODES'));
    await replica.call('CLUSTER', 'REPLICATE', id);
  }

  const cluster = {
    urls: nodes.map(({ url }) => url).join(),
    async primaries(among = nodes) {
      const roles = await Promise.all(among.map((node) => node.has('role:master', 'INFO', 'replication')));
      return among.filter((_node, index) => roles[index]);
    },
    /** Every replica is in step, and every node knows it. */
    async whole() {
      for (const node of nodes) {
        await until(async () => {
          const view = await node.call('CLUSTER', 'NODES');
          return (
            view.match(/slave/g)?.length === 3 &&
            !view.includes('fail') &&
            (await node.has('cluster_state:ok', 'CLUSTER', 'INFO')) &&
            !(await node.has('master_link_status:down', 'INFO', 'replication'))
          );
        });
      }
    },
    replaced: (dead) =>
      until(async () => (await cluster.primaries(nodes.filter((node) => node !== dead))).length === 3),
    stop: () => Promise.all(nodes.map((node) => node.kill())),
  };
  await cluster.whole();
  return cluster;
}
