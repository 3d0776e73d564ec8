import type { Cells } from '../../cli/src/transfer/row.ts';
import { settle } from '../data.ts';
import { send } from '../load.ts';
import { asking, CREATE_POST, type Scene } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';

const FEW = 100;

const READS = {
  'An inbox page':
    '{ inbox { edges { node { type actors { handle } actorCount post { text } isUnread } } } }',
  'The unread count': '{ unreadInboxCount }',
};

/** The inbox of an account whose post has had very many reactions today, beside that of one with a hundred. */
export async function inbox({ rig, report, size }: Scene): Promise<void> {
  const site = await rig.site('inbox');
  const subjects = ['popular', 'usual', 'last'];
  await site.import({ users: subjects.map((subject) => ({ subject })) });
  const [fanline, [popular = '', usual = '', last = '']] = await Promise.all([
    site.fanline(),
    site.tokens(subjects),
  ]);
  const ask = (token: string, query: string): Promise<string> =>
    send(fanline.port, token, JSON.stringify({ query }));

  for (const [token, count] of [
    [popular, size.followers],
    [usual, FEW],
  ] as const) {
    const post = /"id":"(\w+)"/.exec(await send(fanline.port, token, CREATE_POST))?.[1];
    function* reactions(): Generator<Cells> {
      for (let user = 1; user < count; user++) yield { user, post };
    }
    await site.import({ reactions: reactions() });
    // An import makes no item, so the last reaction goes through the API.
    await ask(last, `mutation { react(postId: "${post}") { post { id } } }`);
    await site.drain();
    const page = await ask(token, READS['An inbox page']);
    if (!page.includes(`"actorCount":${count},`))
      throw new Error(`The item does not count ${count}: ${page}`);
  }
  await settle(site);

  for (const [work, query] of Object.entries(READS)) {
    const reading = (token: string): Contender => asking(fanline, [token], JSON.stringify({ query }));
    const costs = await inTurns({ many: reading(popular), few: reading(usual) }, size.seconds);
    const beside = `${size.followers.toLocaleString('en')} reactions today, beside ${FEW}`;
    report.within(`${work} with ${beside}`, 'CPU ms', costs.many.cpuMs, costs.few.cpuMs, 2);
  }
  await fanline.stop();
}
