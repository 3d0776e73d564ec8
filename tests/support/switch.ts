import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

export const portOf = (server) => Number(new URL(server.spec.url).port);

/** One address that leads to the current primary, as a failover manager provides. */
export async function startSwitch(currentPrimary) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ port: portOf(currentPrimary()), host: '127.0.0.1', noDelay: true });
    sockets.add(client);
    pipeline(client, upstream, client, () => sockets.delete(client));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = Object.assign(new URL(currentPrimary().spec.url), { port: server.address().port }).href;
  const cut = () => sockets.forEach((socket) => socket.destroy());
  return { url, cut, close: () => (server.close(), cut()) };
}
