// The ends of a large space's lists, beside those of a small one's.
import { match } from 'node:assert';
import { cursorParts, encodeCursor } from '@fanline/platform';
import { postCursor } from '@fanline/posts';
import { ranks } from '../data.ts';
import { send } from '../load.ts';
import { ACCOUNT, pageOf, POST, requireFullPage } from '../real-page.ts';
import { pick, warm, warmUp, type Scene, type Side } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';
import { FEW, FOUNDED_MS, LARGE, postId, SMALL, spaceId } from './large-data.ts';

/** A place in one space's list. Each turn has another cursor for it, so that no cache of hot pages hides the index. */
type Place = (at: { space: number; length: number; scrollId: bigint; turn: bigint }) => string | null;

interface List {
  field: string;
  node: string;
  first: Place;
  /** With 20 entries to go. */
  last: Place;
}

const postsIn = (order: string, last: Place): List => ({
  field: `feed(order: ${order}, after: $after)`,
  node: POST,
  first: () => null,
  last,
});

const LISTS: Record<string, List> = {
  members: {
    field: 'members(after: $after)',
    node: ACCOUNT,
    first: ({ length, turn }) => encodeCursor('user', FOUNDED_MS + length, turn),
    last: ({ turn }) => encodeCursor('user', FOUNDED_MS + 20, turn),
  },
  'posts, NEWEST': postsIn('NEWEST', ({ space, turn }) =>
    postCursor({ id: postId(space, 20), authorId: turn }),
  ),
  'posts, OLDEST': postsIn('OLDEST', ({ space, length, turn }) =>
    postCursor({ id: postId(space, length - 20), authorId: turn }),
  ),
  'posts, TOP': postsIn('TOP', ({ space, scrollId, turn }) =>
    encodeCursor('top', scrollId, 0, postId(space, 20), turn),
  ),
};

export async function pages({ report, size }: Scene, { site, fanline, tokens }: Side): Promise<void> {
  const { port, pids } = fanline;
  const few = await site.tokens(ranks(FEW));
  await warm(fanline, tokens, JSON.stringify({ query: '{ me { id } }' }));

  async function endsOf(
    list: List,
    space: number,
    length: number,
    readers: string[],
  ): Promise<[Contender, Contender]> {
    const query = `query ($id: ID!, $after: String) { space(id: $id) { ${list.field} ${pageOf(`node ${list.node}`)} } }`;
    const paging = (place: Place, scrollId = 0n): Contender => ({
      pids,
      operation(turn) {
        const variables = {
          id: `s${spaceId(space)}`,
          after: place({ space, length, scrollId, turn: BigInt(turn) }),
        };
        return send(port, pick(readers, turn), JSON.stringify({ query, variables }));
      },
    });
    const first = paging(list.first);
    const endCursor = String(/"endCursor":"([^"]+)"/.exec(String(await first.operation(0)))?.[1]);
    const last = paging(list.last, BigInt(cursorParts('top', endCursor, 4)[0] ?? 0));
    for (const page of [first, last]) await requireFullPage(page);
    match(String(await last.operation(0)), /"hasNextPage":false/);
    return [first, last];
  }

  for (const [name, list] of Object.entries(LISTS)) {
    const [first, last] = await endsOf(list, LARGE, size.followers, tokens);
    const [firstOfFew, lastOfFew] = await endsOf(list, SMALL, FEW, few);
    const contenders = { first, firstOfFew, last, lastOfFew };
    await warmUp(Object.values(contenders), 500);
    const costs = await inTurns(contenders, size.seconds / 6, 5);
    const work = `The first page of a space's ${size.followers.toLocaleString('en')} ${name}, beside that of ${FEW}`;
    report.within(work, 'CPU ms', costs.first.cpuMs, costs.firstOfFew.cpuMs, 1.5);
    report.within('The same for the last page', 'CPU ms', costs.last.cpuMs, costs.lastOfFew.cpuMs, 1.5);
  }
}
