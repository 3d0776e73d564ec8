// The top replies of a post with very many, beside its oldest. SQL writes the replies, since an import would take minutes.
import { ID_TIME_SHIFT } from '@fanline/platform';
import { importRows } from '../../cli/src/transfer/import.ts';
import { ranks, TEXT } from '../data.ts';
import { pageOf, POST, requireFullPage } from '../real-page.ts';
import { asking, warm, warmUp, type Scene } from '../scene.ts';
import type { Site } from '../site.ts';
import { accountId, addAccounts, FEW, numbers, postId, timeSql } from '../spaces/large-data.ts';
import { inTurns, type Contender } from '../turns.ts';

const KINDS = { REACTION_KINDS: ['like', 'down'], QUIET_REACTIONS: ['down'] };

/** With fewer than 500 replies voted up, the newest replies are read too, to place those that are voted down. */
const THREADS = [
  { votes: 'many voted up', up: 5000, down: 0 },
  { votes: 'few voted up and many down', up: 100, down: 1000 },
];

/** The account with the thread's number has written its root, and each of the first `count` accounts a reply. */
function addThread(site: Site, thread: number, count: number): Promise<unknown> {
  const root = `${accountId(thread)}, ${postId(thread, -1)}`;
  const reply = `${accountId(0)} + n, ${postId(thread, 0)} + (n << ${ID_TIME_SHIFT})`;
  return site.sql(`INSERT INTO posts (author_id, id, text) VALUES (${root}, '${TEXT}');
    INSERT INTO posts (author_id, id, text, reply_to_author_id, reply_to_id, root_author_id, root_id)
      SELECT ${reply}, '${TEXT} ' || n, ${root}, ${root} FROM ${numbers(count)};
    INSERT INTO replies SELECT ${root}, ${reply}, ${timeSql('1000 + n')}, 1, 1 FROM ${numbers(count)}`);
}

/** One to five votes each for `voted` replies from all over the thread. `offset` keeps the two kinds on different replies. */
const votesIn = (
  thread: number,
  count: number,
  kind: string,
  voted: number,
  offset: number,
): Record<string, unknown>[] =>
  ranks(Math.min(voted, count / 2)).flatMap((_rank, at, { length }) => {
    const author = 2 * Math.floor((at * count) / 2 / length) + offset;
    const post = `p${postId(thread, author)}_${accountId(author)}`;
    return ranks(1 + (at % 5)).map((user) => ({ user, post, kind }));
  });

export async function topReplies({ rig, report, size }: Scene): Promise<void> {
  const [site, count] = [await rig.site('top_replies'), size.followers / 10];
  await addAccounts(site, count);
  for (const thread of THREADS.keys()) await addThread(site, thread, count);
  await site.sql('ANALYZE');
  const reactions = THREADS.flatMap(({ up, down }, thread) => [
    ...votesIn(thread, count, 'like', up, 0),
    ...votesIn(thread, count, 'down', down, 1),
  ]);
  await importRows({ ...site.config, ...KINDS }, { reactions });
  const settings = Object.fromEntries(Object.entries(KINDS).map(([name, kinds]) => [name, kinds.join()]));
  const [fanline, tokens] = [await site.fanline(settings), await site.tokens(ranks(FEW))];
  await site.drain();
  await warm(fanline, tokens, JSON.stringify({ query: '{ me { id } }' }));

  for (const [thread, { votes }] of THREADS.entries()) {
    const id = `p${postId(thread, -1)}_${accountId(thread)}`;
    const inOrder = (order: string): Contender => {
      const query = `{ post(id: "${id}") { replies(order: ${order}) ${pageOf(`node ${POST}`)} } }`;
      return asking(fanline, tokens, JSON.stringify({ query }));
    };
    const contenders = { top: inOrder('TOP'), oldest: inOrder('OLDEST') };
    for (const page of Object.values(contenders)) await requireFullPage(page);
    await warmUp(Object.values(contenders), 2000);
    const { top, oldest } = await inTurns(contenders, size.seconds / 3, 5);
    const work = `The top replies of a post with ${count.toLocaleString('en')}, ${votes}, beside its oldest`;
    report.within(work, 'CPU ms', top.cpuMs, oldest.cpuMs, 3);
  }
  await fanline.stop();
}
