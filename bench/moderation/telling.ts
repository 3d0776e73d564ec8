// Whether others' inbox items wait while very many reporters are told of a decision. It does not wait for all to be told.
import { ok } from 'node:assert';
import { ranks } from '../data.ts';
import { percentile, secondsOf, send } from '../load.ts';
import { pick, type Scene } from '../scene.ts';
import { timesToVisible } from '../visible.ts';
import { FIRST_CASE, MUCH_REPORTED, postOf, type Reported } from './reported-data.ts';

const INBOX = JSON.stringify({ query: '{ inbox { edges { node { post { id } } } } }' });

export async function telling(
  { report, size }: Scene,
  { site, fanline, tokens, staff }: Reported,
): Promise<void> {
  // A reaction's event shares its lane with the `inbox.added` of each reporter.
  let owner = FIRST_CASE;
  async function timeThem(): Promise<number[]> {
    const readers = await site.tokens(ranks(size.samples, owner));
    const ties = readers.map((reader, at) => ({
      author: pick(tokens, at),
      reader,
      write: JSON.stringify({
        query: 'mutation ($id: ID!) { react(postId: $id) { post { id } } }',
        variables: { id: postOf(owner++) },
      }),
    }));
    return timesToVisible(fanline.port, ties, INBOX);
  }
  const countItems = async (): Promise<number> =>
    Number((await site.sql<{ count: bigint }>('SELECT count(*) FROM inbox_items'))[0]?.count);
  await timeThem();
  const calm = await timeThem();

  const before = await countItems();
  const query = `mutation { decide(input: { targetId: "${postOf(MUCH_REPORTED)}", action: DISMISS }) { targetId } }`;
  const deciding = await secondsOf(() => send(fanline.port, staff, JSON.stringify({ query })));
  let busy: number[] = [];
  const seconds = await secondsOf(async () => (busy = await timeThem()));
  const told = (await countItems()) - before - size.samples;
  ok(
    told > 0 && told < size.followers,
    `${told} reporters were told, so not all of the reactions were timed beside that`,
  );

  const reporters = `${size.followers.toLocaleString('en')} reporters`;
  report.add(`A decision on the case with ${reporters}`, '# ms; # are told a second', [
    1000 * deciding,
    told / seconds,
  ]);
  const [p50, p95] = [percentile(busy, 0.5), percentile(busy, 0.95)];
  report.add(
    "Another's reaction to its inbox item while they are told, beside before",
    'p50 # against # ms; p95 # against # ms',
    [p50, percentile(calm, 0.5), p95, percentile(calm, 0.95)],
    { words: 'p95 under 200 ms', isMet: p95 < 200 },
  );
}
