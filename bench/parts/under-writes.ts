import { cpuMs } from '../cpu.ts';
import { TEXT } from '../data.ts';
import { atRate, keepBusy, latencies, send, type Operation } from '../load.ts';
import { edgesOf, REAL_PAGE } from '../real-page.ts';
import { pick, warm, type Scene } from '../scene.ts';
import { inTurns } from '../turns.ts';
import { oldestPosts } from './writes.ts';

const WRITE_EVERY = 10;
const EDIT_EVERY = 5;
const SAMPLED_READERS = 1000;
const SHARE_OF_PEAK = 2 / 3;
const ROUNDS = 4;

const REACT = 'mutation ($id: ID!) { react(postId: $id) { post { id } } }';
const EDIT = 'mutation ($id: ID!, $text: String!) { editPost(id: $id, text: $text) { post { id } } }';

interface Target {
  id: string;
  reader: string;
}

async function postsOnFirstPages({ fanline, tokens }: Scene): Promise<Target[]> {
  const shown: Target[] = [];
  const collect = async (turn: number): Promise<void> => {
    const reader = pick(tokens, turn);
    for (const { node } of await edgesOf(fanline, reader)) shown.push({ reader, id: node.id });
  };
  await keepBusy(collect, (turn) => turn < SAMPLED_READERS);
  return shown;
}

/**
 * A write shares the servers with the reads, so its own cost can only be estimated. Four loads take turns on one schedule,
 * each until its background work is done, and give two estimates of what the reads cost. The higher one counts.
 *
 * - Reads with writes, less the same writes alone. This is too low by what a write saves on a busier server.
 * - Reads alone, plus what it adds that the writes go to the posts on the pages and not to old ones. This is too low by
 *   what any write costs a reader.
 */
export async function underWrites(scene: Scene): Promise<void> {
  const { site, fanline, tokens, report, size } = scene;
  const second = await site.withoutWorker();
  const pids = [...fanline.pids, ...second.pids];
  for (const server of [fanline, second]) await warm(server, tokens, REAL_PAGE);
  const users = await site.sql<{ id: bigint; subject: string }>('SELECT id, subject FROM users');
  const tokenOf = new Map(users.map(({ id, subject }) => [String(id), String(tokens[Number(subject)])]));
  const shown = await postsOnFirstPages(scene);
  const oldest = await oldestPosts(scene, new Set(shown.map(({ id }) => id)).size);
  const old = shown.map(({ reader }, at) => ({ reader, id: pick(oldest, at).id }));

  const portOf = (number: number): number => (number % 2 ? fanline : second).port;
  let [reads, writes] = [0, 0];
  const read = (): Promise<string> => send(portOf(++reads), pick(tokens, reads), REAL_PAGE);
  const writingTo = (targets: Target[]) => (): Promise<string> => {
    const { id, reader } = pick(targets, ++writes);
    const [token, query] =
      writes % EDIT_EVERY ? [reader, REACT] : [String(tokenOf.get(String(id.split('_')[1]))), EDIT];
    return send(
      portOf(writes),
      token,
      JSON.stringify({ query, variables: { id, text: `${TEXT} ${writes}.` } }),
    );
  };
  const skip = (): Promise<void> => Promise.resolve();
  const loadOf = (reading: Operation, writing: Operation) => ({
    operation: (turn: number) => (turn % WRITE_EVERY ? reading : writing)(turn),
    cpuMs: 0,
  });
  const loads = {
    reads: loadOf(read, skip),
    writes: loadOf(skip, writingTo(shown)),
    both: loadOf(read, writingTo(shown)),
    apart: loadOf(read, writingTo(old)),
  };

  const mixed = { pids, operation: loads.both.operation, settle: () => site.drain() };
  const { peak } = await inTurns({ peak: mixed }, size.seconds, 1);
  const writeRate = Math.ceil((SHARE_OF_PEAK * peak.perSecond) / WRITE_EVERY);
  const seconds = Math.ceil(size.seconds / 2);
  for (let round = 0; round < ROUNDS; round++) {
    for (const load of Object.values(loads)) {
      const before = cpuMs(pids);
      latencies(await atRate(load.operation, writeRate * WRITE_EVERY, seconds));
      await site.drain();
      load.cpuMs += cpuMs(pids) - before;
    }
  }
  const pages = ROUNDS * seconds * writeRate * (WRITE_EVERY - 1);
  const [none, both] = [loads.reads.cpuMs / pages, loads.both.cpuMs / pages];
  const estimates = [both - loads.writes.cpuMs / pages, none + both - loads.apart.cpuMs / pages];
  const work = 'The real page on two processes, when a tenth of the requests write to its posts, beside none';
  report.within(work, 'CPU ms', Math.max(...estimates), none, 1.3);
  report.add(
    "That load's CPU ms for each page",
    '# with the writes; # less the writes alone; # by the same writes to old posts; at # requests a second',
    [both, ...estimates, writeRate * WRITE_EVERY],
  );
  await second.stop();
}
