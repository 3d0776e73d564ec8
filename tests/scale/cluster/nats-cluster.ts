import { appendFile } from 'node:fs/promises';
import { join } from 'node:path';
import { connect } from 'nats';
import { freePort } from '../../../cli/src/local/server-process.ts';
import { prepareNats } from '../../../cli/src/local/servers.ts';
import { until } from '../../support/launch.ts';

export async function startNatsCluster(options) {
  const routePorts = await Promise.all([freePort(), freePort(), freePort()]);
  const routes = routePorts.map((port) => `"nats://127.0.0.1:${port}"`).join();
  const nodes = await Promise.all(
    routePorts.map(async (port, number) => {
      const server = await prepareNats({ ...options, root: join(options.root, `nats-${number}`) });
      await appendFile(
        `${server.spec.folder}.conf`,
        `server_name: n${number}\ncluster { name: test, listen: "127.0.0.1:${port}", routes: [${routes}] }\n`,
      );
      return server.start();
    }),
  );

  async function streamInfo(stream) {
    const servers = nodes.map(({ spec }) => new URL(spec.url).host);
    const connection = await connect({ servers, user: 'fanline', pass: options.password });
    const manager = await connection.jetstreamManager({ checkAPI: false, timeout: 1000 });
    return manager.streams.info(stream).finally(() => connection.close());
  }

  return {
    urls: nodes.map(({ spec }) => spec.url).join(),
    /** Waits until the stream's two other copies are in step with it. */
    leaderOf: (stream) =>
      until(async () => {
        const { leader, replicas = [] } = (await streamInfo(stream).catch(() => null))?.cluster ?? {};
        return leader && replicas.filter(({ current }) => current).length === 2 && nodes[leader.slice(1)];
      }),
    stop: () => Promise.all(nodes.map((node) => node.stop('SIGKILL'))),
  };
}
