import { encodeCursor, ID_TIME_SHIFT } from '@fanline/platform';
import type { Cells } from '../../cli/src/transfer/row.ts';
import { settle } from '../data.ts';
import { send } from '../load.ts';
import { asking, type Scene } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';

const START_MS = 1.7e12;
const FEW = 100;

const idAt = (ms: number): bigint => BigInt(ms) << ID_TIME_SHIFT;

/** Pages of the reactors and the thread of a post that has very many, beside those of one that has a hundred. */
export async function viral({ rig, report, size }: Scene): Promise<void> {
  const site = await rig.site('viral');
  await site.import({ users: [{ subject: 'star' }] });
  const [small, large] = [-2, -1].map((ms) => `p${idAt(START_MS + ms)}_`) as [string, string];
  const author = await site.idOf('star');
  const lengths = { reactors: size.followers, thread: size.followers / 10 };
  function* rows(many: number, rowOf: (post: string, fan: number) => Cells): Generator<Cells> {
    for (const [post, length] of [
      [small, FEW],
      [large, many],
    ] as const)
      for (let fan = 0; fan < length; fan++)
        yield { ...rowOf(post + author, fan), created_at: START_MS + fan };
  }
  await site.import({
    posts: [small, large].map((post) => ({
      author: 'star',
      fanline_id: post + author,
      created_at: START_MS,
      text: 'A post',
    })),
    reactions: rows(lengths.reactors, (post, user) => ({ user, post })),
  });
  await site.import({
    posts: rows(lengths.thread, (post, fan) => ({
      author: fan,
      text: 'A reply',
      reply_to: post,
      thread_root: post,
    })),
  });
  await settle(site);
  const [fanline, tokens] = await Promise.all([site.fanline(), site.tokens(['star'])]);

  const lists = {
    reactors: { node: 'handle', beforeLastPage: () => encodeCursor('user', START_MS + 20, 0) },
    thread: {
      node: 'text author { handle }',
      beforeLastPage: (length: number) => encodeCursor('post', idAt(START_MS + length - 20), 0),
    },
  };
  for (const [list, { node, beforeLastPage }] of Object.entries(lists)) {
    const length = lengths[list as keyof typeof lists];
    const paging = async (post: string, after: string | null): Promise<Contender> => {
      const query = `query ($id: ID!, $after: String) { post(id: $id) { ${list}(after: $after) { edges { node { ${node} } } } } }`;
      const body = JSON.stringify({ query, variables: { id: post + author, after } });
      const answer = await send(fanline.port, String(tokens[0]), body);
      if (answer.split('"node"').length !== 21) throw new Error(`A page of ${list} is not full: ${answer}`);
      return asking(fanline, tokens, body);
    };
    const costs = await inTurns(
      {
        first: await paging(large, null),
        firstOfFew: await paging(small, null),
        last: await paging(large, beforeLastPage(length)),
        lastOfFew: await paging(small, beforeLastPage(FEW)),
      },
      size.seconds,
    );
    const what =
      list === 'thread'
        ? `a thread of ${length.toLocaleString('en')}`
        : `${length.toLocaleString('en')} reactors`;
    report.within(
      `The first page of ${what}, beside that of ${FEW}`,
      'CPU ms',
      costs.first.cpuMs,
      costs.firstOfFew.cpuMs,
      1.5,
    );
    report.within('The same for the last page', 'CPU ms', costs.last.cpuMs, costs.lastOfFew.cpuMs, 1.5);
  }
  await fanline.stop();
}
