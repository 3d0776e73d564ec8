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
import { reportBesideCalm, type Stretches } from './beside-calm.ts';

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

/** Feed reads alone take turns with feed reads beside the posts, in the process that waits for the check. */
async function hanging(scene: Scene, fanline: Server, inspectorPort: number): Promise<void> {
  const { report, size, tokens } = scene;
  const reading = asking(fanline, tokens.slice(0, size.accounts / 5));
  const read = (seconds: number): Promise<Outcome[]> => atRate(reading.operation, READS_PER_SECOND, seconds);
  async function post(): Promise<number> {
    const { operation } = posting({ ...scene, fanline });
    const outcomes = await atRate(operation, POSTS_PER_SECOND, size.steadySeconds);
    strictEqual(refusals(outcomes).length, outcomes.length);
    return residentMb(Number(fanline.pids[0]));
  }
  await warmUp([reading]);
  const [reads, memory]: [Stretches, number[]] = [{ busy: [], calm: [] }, [await post()]];
  const before = await liveHeapMb(inspectorPort);
  for (let round = 0; round < ROUNDS; round++) {
    reads.calm.push(...(await read(size.seconds)));
    const [outcomes, megabytes] = await Promise.all([read(size.steadySeconds), post()]);
    reads.busy.push(...outcomes);
    memory.push(megabytes);
  }
  const work = `Feed pages while the check hangs under ${POSTS_PER_SECOND} posts a second, beside no posts`;
  reportBesideCalm(report, work, reads, 1.5);
  const after = await liveHeapMb(inspectorPort);
  report.add(
    `The process's memory over ${(ROUNDS * POSTS_PER_SECOND * size.steadySeconds).toLocaleString('en')} of those posts`,
    '# MB of live heap before, # MB after; # to # MB resident',
    [before, after, Math.min(...memory), Math.max(...memory)],
    { words: 'a flat live heap', isMet: after <= 1.1 * before },
  );
}

export async function checking(scene: Scene): Promise<void> {
  let hangs = false;
  const { url, listener } = await startBackend((request, response) =>
    request.resume().on('end', () => hangs || response.end('{"verdict":"allow"}')),
  );
  const inspectorPort = await freePort();
  const checked = await scene.site.fanline({ CHECK_URL: url, WEBHOOK_SECRET, ...inspectedAt(inspectorPort) });
  try {
    await answering(scene, checked);
    hangs = true;
    await hanging(scene, checked, inspectorPort);
  } finally {
    await checked.stop();
    listener.close();
  }
}
