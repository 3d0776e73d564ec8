// The listeners have a process of their own, so that its CPU is that of their notices.
import { pause } from '@fanline/platform';
import type { WebSocket } from 'ws';
import { exactCpuMs } from '../cpu.ts';
import { listen } from '../listen.ts';
import { atRate, keepBusy, latencies, send } from '../load.ts';
import { pick, type Scene } from '../scene.ts';
import type { Server } from '../site.ts';

const LISTENERS_FOR_A_REACTION = 4;
const MOST_WAIT_MS = 15_000;

const COUNTS = 'text reactionCounts { kind count } repostCount replyCount';
const POST = JSON.stringify({ query: 'mutation { createPost(input: { text: "Hot" }) { post { id } } }' });

const newPost = async ({ fanline, tokens }: Scene): Promise<string> =>
  String(/p\d+_\d+/.exec(await send(fanline.port, pick(tokens, 0), POST)));

const postChanged = (id: string, fields: string): string =>
  `subscription { postChanged(ids: ["${id}"]) { id post { ${fields} } } }`;

/** Gives the function that closes the sockets. */
async function gather(
  { tokens, size }: Scene,
  { port }: Server,
  subscriptions: string[],
  onNotice: (listener: number, data: Buffer) => void = () => {},
): Promise<() => void> {
  const sockets: WebSocket[] = [];
  const join = async (at: number): Promise<number> =>
    sockets.push(await listen(port, pick(tokens, at), (data) => onNotice(at, data), subscriptions));
  await keepBusy(join, (at) => at < size.listeners);
  return () => sockets.forEach((socket) => socket.terminate());
}

async function hotPost(scene: Scene, server: Server, name: string, fields: string): Promise<void> {
  const { fanline, site, tokens, report, size } = scene;
  const id = await newPost(scene);
  const heard = Array.from({ length: size.listeners }, () => ({ times: [] as number[], last: '' }));
  const close = await gather(scene, server, [postChanged(id, fields)], (at, data) => {
    const own = heard[at] as (typeof heard)[0];
    own.times.push(performance.now());
    own.last = data.toString();
  });
  const perSecond = size.listeners / LISTENERS_FOR_A_REACTION;
  const react = JSON.stringify({ query: `mutation { react(postId: "${id}") { post { id } } }` });
  const [startedAt, cpuBefore] = [performance.now(), exactCpuMs(server.pids.slice(0, 1))];
  const { length: reactions } = latencies(
    await atRate((turn) => send(fanline.port, pick(tokens, turn), react), perSecond, size.steadySeconds),
  );
  await site.drain();
  const drainedAt = performance.now();
  const countWrong = (): number => heard.filter(({ last }) => !last.includes(`"count":${reactions}}`)).length;
  while (countWrong() > 0 && performance.now() < drainedAt + MOST_WAIT_MS) await pause(50);
  const [endedAt, cpuMs] = [performance.now(), exactCpuMs(server.pids.slice(0, 1)) - cpuBefore];
  close();

  const notices = heard.reduce((sum, { times }) => sum + times.length, 0);
  const most = Math.max(...heard.map(({ times }) => times.length));
  const seconds = (endedAt - startedAt) / 1000;
  report.add(
    `${size.listeners.toLocaleString('en')} listeners on a post with ${perSecond} reactions a second, ${name}`,
    'at most # notices each in # s; # end wrong; the last comes # s after the count; # µs of their process for a notice',
    [most, seconds, countWrong(), (endedAt - drainedAt) / 1000, (1000 * cpuMs) / notices],
    {
      words: 'at most one a second, and the last is right',
      isMet: most <= 1 + seconds && countWrong() === 0,
    },
  );
}

async function idle(scene: Scene, server: Server): Promise<void> {
  const { report, size } = scene;
  const close = await gather(scene, server, [
    postChanged(await newPost(scene), COUNTS),
    'subscription { relationshipChanged { id } }',
    'subscription { inboxChanged { unreadInboxCount } }',
  ]);
  await pause(2000);
  const before = exactCpuMs(server.pids.slice(0, 1));
  await pause(1000 * size.steadySeconds);
  const cpuMs = exactCpuMs(server.pids.slice(0, 1)) - before;
  close();
  report.add(
    `${size.listeners.toLocaleString('en')} idle sockets with postChanged, relationshipChanged and inboxChanged`,
    '# CPU ms a second in their process',
    [cpuMs / size.steadySeconds],
  );
}

export async function changes(scene: Scene): Promise<void> {
  const server = await scene.site.withoutWorker();
  try {
    await idle(scene, server);
    await hotPost(scene, server, 'each with `myReactions`', `${COUNTS} myReactions`);
    await hotPost(scene, server, 'with fields that are the same for all', COUNTS);
  } finally {
    await server.stop();
  }
}
