import { cpuMs } from '../cpu.ts';
import { atRate, keepBusy, latencies, send, type Operation } from '../load.ts';
import { edgesOf, REAL_PAGE } from '../real-page.ts';
import { pick, warm, type Scene } from '../scene.ts';
import { inTurns } from '../turns.ts';

const WRITE_EVERY = 10;
const EDIT_EVERY = 5;
const SAMPLED_READERS = 1000;
const SHARE_OF_PEAK = 2 / 3;
const ROUNDS = 4;

const REACT = 'mutation ($id: ID!) { react(postId: $id) { post { id } } }';
const EDIT = 'mutation ($id: ID!, $text: String!) { editPost(id: $id, text: $text) { post { id } } }';

/** Gives the next write to a post on somebody's first page: that reader's reaction, or the author's edit. */
async function writesToShownPosts({
  site,
  fanline,
  tokens,
}: Scene): Promise<() => [token: string, body: string]> {
  const users = await site.sql<{ id: bigint; subject: string }>('SELECT id, subject FROM users');
  const tokenOf = new Map(users.map(({ id, subject }) => [String(id), String(tokens[Number(subject)])]));
  const shown: { reader: string; id: string; text: string }[] = [];
  const collect = async (turn: number): Promise<void> => {
    const reader = pick(tokens, turn);
    for (const { node } of await edgesOf(fanline, reader))
      shown.push({ reader, id: node.id, text: node.text });
  };
  await keepBusy(collect, (turn) => turn < SAMPLED_READERS);
  let made = 0;
  return () => {
    const { reader, id, text } = pick(shown, ++made);
    if (made % EDIT_EVERY) return [reader, JSON.stringify({ query: REACT, variables: { id } })];
    const author = String(tokenOf.get(String(id.split('_')[1])));
    return [author, JSON.stringify({ query: EDIT, variables: { id, text: `${text} ${made}` } })];
  };
}

/**
 * Three loads take turns on one schedule: its reads, its writes, and both. The reads' cost under writes is the CPU of both,
 * less that of the writes alone with their background work. So whatever a write makes a reader load again counts as reading.
 */
export async function underWrites(scene: Scene): Promise<void> {
  const { site, fanline, tokens, report, size } = scene;
  const second = await site.withoutWorker();
  const pids = [...fanline.pids, ...second.pids];
  for (const server of [fanline, second]) await warm(server, tokens, REAL_PAGE);
  const nextWrite = await writesToShownPosts(scene);
  const portOf = (number: number): number => (number % 2 ? fanline : second).port;
  let [reads, writes] = [0, 0];
  const read = (): Promise<string> => send(portOf(++reads), pick(tokens, reads), REAL_PAGE);
  const write = (): Promise<string> => send(portOf(++writes), ...nextWrite());
  const skip = (): Promise<void> => Promise.resolve();
  const loadOf = (reading: Operation, writing: Operation) => ({
    operation: (turn: number) => (turn % WRITE_EVERY ? reading : writing)(turn),
    cpuMs: 0,
  });
  const loads = { reads: loadOf(read, skip), writes: loadOf(skip, write), both: loadOf(read, write) };

  const mixed = { pids, operation: loads.both.operation, settle: () => site.drain() };
  const { peak } = await inTurns({ peak: mixed }, size.seconds, 1);
  const writeRate = Math.ceil((SHARE_OF_PEAK * peak.perSecond) / WRITE_EVERY);
  for (let round = 0; round < ROUNDS; round++) {
    for (const load of Object.values(loads)) {
      const before = cpuMs(pids);
      latencies(await atRate(load.operation, writeRate * WRITE_EVERY, size.seconds));
      await site.drain();
      load.cpuMs += cpuMs(pids) - before;
    }
  }
  const written = ROUNDS * size.seconds * writeRate;
  const pages = (WRITE_EVERY - 1) * written;
  report.within(
    `The real page on two processes, when a tenth of ${writeRate * WRITE_EVERY} requests a second write to its posts, less the CPU of those writes alone, beside none`,
    'CPU ms',
    (loads.both.cpuMs - loads.writes.cpuMs) / pages,
    loads.reads.cpuMs / pages,
    1.3,
  );
  report.add('The same with nothing taken off, and one of those writes alone', '# and # CPU ms', [
    loads.both.cpuMs / pages,
    loads.writes.cpuMs / written,
  ]);
  await second.stop();
}
