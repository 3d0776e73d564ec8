import { pause } from '@fanline/platform';
import type { WebSocket } from 'ws';
import { listen } from '../listen.ts';
import { keepBusy, percentile, secondsOf, send } from '../load.ts';
import { CREATE_POST, FEED, pick, type Scene } from '../scene.ts';

export async function notices({ site, fanline: { port }, tokens, report, size }: Scene): Promise<void> {
  const fans = await site.sql<{
    subject: string;
  }>(`SELECT subject FROM followers JOIN users ON id = follower_id
    WHERE user_id = ${await site.idOf(0)} AND state = 2 LIMIT ${size.sockets}`);
  const sockets: WebSocket[] = [];
  let received = 0;
  const subscribe = async (turn: number): Promise<void> => {
    sockets.push(await listen(port, String(tokens[Number(fans[turn]?.subject)]), () => received++));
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
