// One post by an account with very many bells on: how long its sweep takes, and whether others wait meanwhile.
import { equal } from 'node:assert';
import type { Cells } from '../../cli/src/transfer/row.ts';
import { ranks } from '../data.ts';
import { percentile, secondsOf, send } from '../load.ts';
import { CREATE_POST, FEED, type Scene } from '../scene.ts';
import { timesToVisible } from '../visible.ts';

const INBOX = JSON.stringify({ query: '{ inbox { edges { node { post { id } } } } }' });

/** The reader is the last of this many bells, so their item comes from a sweep too. */
const SOME_BELLS = 50;

export async function bells({ rig, report, size }: Scene): Promise<void> {
  const [site, count] = [await rig.site('bells'), Math.min(size.followers, 100_000)];
  function* follows(): Generator<Cells> {
    for (const fan of ranks(count)) yield { follower: fan, followee: 'star', notifies_of_posts: true };
    for (const fan of ranks(SOME_BELLS - 1))
      yield { follower: fan, followee: 'known', notifies_of_posts: true };
    yield { follower: 'zealot', followee: 'known', notifies_of_posts: true };
    yield { follower: 'zealot', followee: 'friend', notifies_of_posts: true };
    yield { follower: 'zealot', followee: 'plain' };
  }
  await site.import({ follows: follows() });
  await site.sql('VACUUM ANALYZE');
  await site.sql('CHECKPOINT');
  const fanline = await site.fanline();
  const [star = '', reader = '', plain = '', friend = '', known = ''] = await site.tokens([
    'star',
    'zealot',
    'plain',
    'friend',
    'known',
  ]);
  const probes = [
    { work: "Another's post to its follower's feed", author: plain, read: FEED },
    { work: "Another's post to the inbox of its one bell", author: friend, read: INBOX },
    { work: `Another's post to the last of its ${SOME_BELLS} bells`, author: known, read: INBOX },
  ].map((probe) => ({ calm: [] as number[], busy: [] as number[], ...probe }));
  async function timeEach(stretch: 'calm' | 'busy'): Promise<void> {
    for (const probe of probes)
      probe[stretch].push(
        ...(await timesToVisible(fanline.port, [{ author: probe.author, reader }], probe.read)),
      );
  }
  for (let turn = 0; turn < 50; turn++) await timeEach('calm');
  await site.drain();

  const [starId, { prisma }] = [await site.idOf('star'), site.platform.db];
  const sweep = (): Promise<number> =>
    secondsOf(() => send(fanline.port, star, CREATE_POST).then(() => site.drain()));
  const seconds = await sweep();
  await send(fanline.port, star, CREATE_POST);
  while (await prisma.outbox.findFirst({ where: { userId: starId }, select: { id: true } }))
    await timeEach('busy');
  await site.drain();
  equal(
    await prisma.inboxItem.count({ where: { key: { startsWith: `POSTED_${starId}_` }, number: { gt: 0 } } }),
    2 * count,
  );

  const what = `${count.toLocaleString('en')} bells`;
  report.add(`A post with ${what}, until all are notified and logged`, '# s; # a second', [
    seconds,
    count / seconds,
  ]);
  for (const { work, calm, busy } of probes) {
    const [usual, slowest] = [percentile(calm, 0.5), Math.max(...busy)];
    report.add(
      `${work} during a post with ${what}, beside before`,
      'p50 # against # ms; the slowest # ms',
      [percentile(busy, 0.5), usual, slowest],
      { words: 'delayed by under 1 s', isMet: slowest - usual < 1000 },
    );
  }
  await fanline.stop();
}
