// What the check costs a post, and what one that hangs costs everybody else.
import { strictEqual } from 'node:assert';
import { freePort } from '../../cli/src/local/server-process.ts';
import { startBackend, WEBHOOK_SECRET } from '../backend.ts';
import { residentMb } from '../cpu.ts';
import { inspectedAt, liveHeapMb } from '../heap.ts';
import { atRate, refusals, type Outcome } from '../load.ts';
import { posting } from '../parts/writes.ts';
import { asking, warmUp, type Scene } from '../scene.ts';
import type { Server } from '../site.ts';
import { inTurns, type Contender } from '../turns.ts';
import { reportBesideCalm } from './beside-calm.ts';

const POSTS_PER_SECOND = 200;
const READS_PER_SECOND = 100;
const ROUNDS = 3;

async function answering(scene: Scene, checked: Server): Promise<void> {
  const { site, fanline, report, size } = scene;
  const unchecked = await site.fanline();
  // Any of the three processes may do a post's background work.
  const pids = [...checked.pids, ...unchecked.pids, ...fanline.pids];
  const postingTo = (server: Server): Contender => posting({ ...scene, fanline: { ...server, pids } });
  const contenders = { checked: postingTo(checked), unchecked: postingTo(unchecked) };
  await warmUp(Object.values(contenders), size.accounts / 2);
  await site.drain();
  const costs = await inTurns(contenders, size.seconds / 6, 15);
  const work = '`createPost` with its delivery and a check that answers at once, beside it without';
  report.within(
    work,
    "CPU ms, not counting the check's own",
    costs.checked.cpuMs,
    costs.unchecked.cpuMs,
    1.5,
  );
  await unchecked.stop();
}

/** In the process that waits for the check, feed reads take turns: alone, beside posts that it answers, and beside posts that hang. */
async function hanging(
  scene: Scene,
  fanline: Server,
  inspectorPort: number,
  check: { hangs: boolean },
): Promise<void> {
  const { report, size, tokens, site } = scene;
  const reading = asking(fanline, tokens.slice(0, size.accounts / 5));
  const read = (seconds: number): Promise<Outcome[]> => atRate(reading.operation, READS_PER_SECOND, seconds);
  async function post(hangs: boolean): Promise<number> {
    check.hangs = hangs;
    const { operation } = posting({ ...scene, fanline });
    const outcomes = await atRate(operation, POSTS_PER_SECOND, size.steadySeconds);
    strictEqual(refusals(outcomes).length, hangs ? outcomes.length : 0);
    return residentMb(Number(fanline.pids[0]));
  }
  await warmUp([reading]);
  const [busy, calm, answered]: [Outcome[], Outcome[], Outcome[]] = [[], [], []];
  const memory = [await post(true)];
  const before = await liveHeapMb(inspectorPort);
  for (let round = 0; round < ROUNDS; round++) {
    calm.push(...(await read(size.seconds)));
    const [outcomes, megabytes] = await Promise.all([read(size.steadySeconds), post(true)]);
    busy.push(...outcomes);
    memory.push(megabytes);
  }
  const after = await liveHeapMb(inspectorPort);
  report.add(
    `The process's memory over ${(ROUNDS * POSTS_PER_SECOND * size.steadySeconds).toLocaleString('en')} of those posts`,
    '# MB of live heap before, # MB after; # to # MB resident',
    [before, after, Math.min(...memory), Math.max(...memory)],
    { words: 'a flat live heap', isMet: after <= 1.1 * before },
  );
  // These posts are stored, and so come after the heap is measured.
  for (let round = 0; round < ROUNDS; round++) {
    answered.push(...(await Promise.all([read(size.steadySeconds), post(false)]))[0]);
    await site.drain();
  }
  const work = `Feed pages while the check hangs under ${POSTS_PER_SECOND} posts a second, beside no posts`;
  reportBesideCalm(report, work, { busy, calm }, 1.5);
  reportBesideCalm(
    report,
    'The same, beside as many posts that the check answers',
    { busy, calm: answered },
    1.5,
  );
}

export async function checking(scene: Scene): Promise<void> {
  const check = { hangs: false };
  const { url, listener } = await startBackend((request, response) =>
    request.resume().on('end', () => check.hangs || response.end('{"verdict":"allow"}')),
  );
  const inspectorPort = await freePort();
  const checked = await scene.site.fanline({ CHECK_URL: url, WEBHOOK_SECRET, ...inspectedAt(inspectorPort) });
  try {
    await answering(scene, checked);
    await hanging(scene, checked, inspectorPort, check);
  } finally {
    await checked.stop();
    listener.close();
  }
}
