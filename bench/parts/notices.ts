import { once } from 'node:events';
import { pause } from '@fanline/platform';
import { WebSocket } from 'ws';
import { keepBusy, percentile, secondsOf, send } from '../load.ts';
import { CREATE_POST, FEED, pick, type Scene } from '../scene.ts';

const SUBSCRIPTION =
  'subscription { postAdded { cursor node { id text createdAt author { id handle displayName } } } }';

export async function notices({ site, fanline: { port }, tokens, report, size }: Scene): Promise<void> {
  const fans = await site.sql<{
    subject: string;
  }>(`SELECT subject FROM followers JOIN users ON id = follower_id
    WHERE user_id = ${await site.idOf(0)} AND state = 2 LIMIT ${size.sockets}`);
  const sockets: WebSocket[] = [];
  let received = 0;
  const subscribe = async (turn: number): Promise<void> => {
    const socket = new WebSocket(`ws://127.0.0.1:${port}/graphql`, 'graphql-transport-ws');
    sockets.push(socket);
    await once(socket, 'open');
    socket.send(
      JSON.stringify({
        type: 'connection_init',
        payload: { authorization: `Bearer ${tokens[Number(fans[turn]?.subject)]}` },
      }),
    );
    await once(socket, 'message');
    socket.send(JSON.stringify({ type: 'subscribe', id: '1', payload: { query: SUBSCRIPTION } }));
    // Its answer means that the subscription has been taken too.
    socket.send(
      JSON.stringify({ type: 'subscribe', id: '2', payload: { query: '{ me { followingCount } }' } }),
    );
    await once(socket, 'message');
    socket.on(
      'message',
      (data: Buffer) => (received += Number(data.includes('"postAdded"') && !data.includes('"errors"'))),
    );
  };
  await keepBusy(subscribe, (turn) => turn < fans.length);

  const [deliveries, reads]: [number[], number[]] = [[], []];
  for (let post = 1; post <= 3; post++) {
    const deliver = async (): Promise<void> => {
      await send(port, String(tokens[0]), CREATE_POST);
      for (let turn = 0; received < post * fans.length; turn++) {
        if (turn > 5000) throw new Error(`Only ${received} notices arrived`);
        reads.push(1000 * (await secondsOf(() => send(port, pick(tokens, turn), FEED))));
        await pause(10);
      }
    };
    deliveries.push(await secondsOf(deliver));
  }
  for (const socket of sockets) socket.terminate();
  report.add(
    `One post's notices to ${fans.length.toLocaleString('en')} sockets`,
    '# s; feed reads meanwhile p95 # ms, slowest # ms',
    [percentile(deliveries, 0.5), percentile(reads, 0.95), Math.max(...reads)],
  );
}
