import { percentile, send } from '../load.ts';
import { CREATE_POST, pick, type Scene } from '../scene.ts';
import { BURST_PER_SECOND, duringBurst, timesToVisible, type Tie } from '../visible.ts';

// The most followed accounts, celebrities and large ones, share the burst between them.
const BURST_AUTHORS = 200;

export async function burst({ site, fanline: { port }, tokens, report, size }: Scene): Promise<void> {
  // A different small author each time, with one follower each.
  const pairs =
    await site.sql<Tie>(`SELECT DISTINCT ON (author.id) author.subject AS author, reader.subject AS reader
    FROM followers JOIN users author ON author.id = user_id JOIN users reader ON reader.id = follower_id
    WHERE state = 2 AND author.subject::int >= ${size.accounts / 2} LIMIT ${2 * size.samples}`);
  const ties = pairs.map(({ author, reader }) => ({
    author: String(tokens[Number(author)]),
    reader: String(tokens[Number(reader)]),
  }));
  const timeNext = (): Promise<number[]> => timesToVisible(port, ties.splice(0, size.samples));

  const calm = await timeNext();
  const authors = tokens.slice(0, BURST_AUTHORS);
  const busy = await duringBurst((turn) => send(port, pick(authors, turn), CREATE_POST), timeNext);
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
