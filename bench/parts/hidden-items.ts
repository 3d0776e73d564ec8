import type { Cells } from '../../cli/src/transfer/row.ts';
import { ranks, settle } from '../data.ts';
import { secondsOf, send } from '../load.ts';
import { asking, CREATE_POST, type Scene } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';

const [MENTIONS, REPLIES, ACTORS] = [50_000, 2500, 2500];
const COUNT = JSON.stringify({ query: '{ unreadInboxCount }' });

const WORK = {
  muting: `${MENTIONS.toLocaleString('en')} unread mentions by muted accounts`,
  wording: 'as many that have a muted word',
  deleting: `${REPLIES.toLocaleString('en')} replies to a deleted post`,
};
type Owner = keyof typeof WORK;

/** The unread count of inboxes whose many unread items are all hidden, beside that of an empty one. */
export async function hiddenItems({ rig, report, size }: Scene): Promise<void> {
  const site = await rig.site('hidden_items');
  const subjects = [...Object.keys(WORK), 'empty'];
  await site.import({ users: subjects.map((subject) => ({ subject, handle: subject })) });
  const [fanline, tokens] = await Promise.all([site.fanline(), site.tokens(subjects)]);
  const ask = (owner: string, body: string): Promise<string> =>
    send(fanline.port, String(tokens[subjects.indexOf(owner)]), body);

  const root = /"id":"(\w+)"/.exec(await ask('deleting', CREATE_POST))?.[1];
  const now = Date.now();
  function* posts(): Generator<Cells> {
    for (let n = 0; n < MENTIONS; n++)
      yield { author: n % ACTORS, created_at: now - n, text: `Spam ${n} for @muting and @wording` };
    for (let n = 0; n < REPLIES; n++)
      yield { author: n % ACTORS, created_at: now, text: 'A reply', reply_to: root, thread_root: root };
  }
  await site.import({ posts: posts() });
  // An import makes no items, and the API would take minutes. So they are stored as a worker would store them.
  for (const [owner, type, where] of [
    ['muting', 7, 'reply_to_id IS NULL'],
    ['wording', 7, 'reply_to_id IS NULL'],
    ['deleting', 5, 'reply_to_id IS NOT NULL'],
  ] as const) {
    const [id, writer] = await Promise.all([site.idOf(owner), site.idOf('deleting')]);
    await site.sql(`WITH items AS (
        INSERT INTO inbox_items (user_id, key, type, ring, updated_at)
        SELECT ${id}, concat('${type}_', author_id, '_', id, '_'), ${type}, row_number() OVER (ORDER BY id), now()
        FROM posts WHERE ${where} AND author_id <> ${writer} RETURNING ring)
      INSERT INTO inboxes (user_id, last_ring) SELECT ${id}, max(ring) FROM items`);
  }
  async function requireCount(owner: string, count: number): Promise<void> {
    const answer = await ask(owner, COUNT);
    if (!answer.includes(`:${count}}`)) throw new Error(`The count for ${owner} is not ${count}: ${answer}`);
  }
  for (const owner of Object.keys(WORK)) await requireCount(owner, 100);

  await site.import({
    mutes: ranks(ACTORS).map((target) => ({ user: 'muting', target })),
    muted_words: [{ user: 'wording', text: 'spam' }],
  });
  await ask('deleting', JSON.stringify({ query: `mutation { deletePost(id: "${root}") { deletedId } }` }));
  await site.drain();
  await settle(site);

  for (const [owner, work] of Object.entries(WORK)) {
    const polls = [
      await secondsOf(() => requireCount(owner, 0)),
      await secondsOf(() => requireCount(owner, 0)),
    ];
    report.add(
      `The unread count with ${work}`,
      '# ms for the first poll, # ms for the second',
      polls.map((seconds) => 1000 * seconds),
    );
  }
  // Polls of one account that are in flight together would share their statements.
  const polling = (token: string): Contender => ({ ...asking(fanline, [token], COUNT), atOnce: 1 });
  const contenders = Object.fromEntries(
    subjects.map((subject, at) => [subject, polling(String(tokens[at]))]),
  );
  const costs = await inTurns(contenders as Record<Owner | 'empty', Contender>, size.seconds, 1);
  for (const [owner, work] of Object.entries(WORK))
    report.within(
      `Each later poll with ${work}, beside an empty inbox`,
      'CPU ms',
      costs[owner as Owner].cpuMs,
      costs.empty.cpuMs,
      3,
    );
  await fanline.stop();
}
