import { pause } from '@fanline/platform';
import { atRate, latencies, percentile, send } from '../load.ts';
import { CREATE_POST, FEED, pick, type Scene } from '../scene.ts';

// The most followed accounts, celebrities and large ones, post this often between them.
const BURST_AUTHORS = 200;
const BURST_PER_SECOND = 50;

export async function burst({ site, fanline: { port }, tokens, report, size }: Scene): Promise<void> {
  // A different small author each time, with one follower each.
  const pairs = await site.sql<{
    author: string;
    reader: string;
  }>(`SELECT DISTINCT ON (author.id) author.subject AS author, reader.subject AS reader
    FROM followers JOIN users author ON author.id = user_id JOIN users reader ON reader.id = follower_id
    WHERE state = 2 AND author.subject::int >= ${size.accounts / 2} LIMIT ${2 * size.samples}`);
  const timeToVisible = async (): Promise<number[]> => {
    const times: number[] = [];
    for (const { author, reader } of pairs.splice(0, size.samples)) {
      const startedAt = performance.now();
      const created = await send(port, String(tokens[Number(author)]), CREATE_POST);
      const id = String(/p\d+_\d+/.exec(created));
      while (!(await send(port, String(tokens[Number(reader)]), FEED)).includes(id)) {
        if (performance.now() - startedAt > 30_000) throw new Error('A post did not reach its follower');
        await pause(2);
      }
      times.push(performance.now() - startedAt);
    }
    return times;
  };

  const calm = await timeToVisible();
  const bursting = { on: true };
  const burstDone = (async () => {
    for (let second = 0; bursting.on; second++) {
      latencies(
        await atRate(
          (turn) =>
            send(port, pick(tokens.slice(0, BURST_AUTHORS), second * BURST_PER_SECOND + turn), CREATE_POST),
          BURST_PER_SECOND,
          1,
        ),
      );
    }
  })();
  const busy = await timeToVisible().finally(() => (bursting.on = false));
  await burstDone;
  await site.drain();
  const [during, without] = [percentile(busy, 0.99), percentile(calm, 0.99)];
  report.add(
    `Post to visible, p99, while the ${BURST_AUTHORS} largest accounts post ${BURST_PER_SECOND} times a second, beside no burst`,
    '# against # ms: #×',
    [during, without, during / without],
    {
      words: 'within 3×, and under 2 s',
      isMet: during <= 3 * without && during < 2000,
    },
  );
}
