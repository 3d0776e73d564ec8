import { ID_TIME_SHIFT } from '@fanline/platform';
import { postCursor } from '@fanline/posts';
import { ranks, settle } from '../data.ts';
import { atRate, keepBusy, latencies, percentile, send } from '../load.ts';
import { addRichData, richQuery } from '../rich-data.ts';
import { asking, feedQuery, PAGE, pick, warm, WARM_UP, type Scene, type Side } from '../scene.ts';
import { inTurns, type Contender } from '../turns.ts';

const READERS = 200;
const MEMBERS = 500;
const WORDS = 100;

const bodyOf = (query: string): string => JSON.stringify({ query });

/** Each reader sends a request of their own. */
const eachAsking = ({ fanline }: Side, requests: { token: string; body: string }[]): Contender => ({
  pids: fanline.pids,
  operation(turn) {
    const { token, body } = pick(requests, turn);
    return send(fanline.port, token, body);
  },
});

async function requireEdges({ operation }: Contender, count = 20): Promise<void> {
  const answer = String(await operation(0));
  if (answer.split('"cursor"').length !== count + 1)
    throw new Error(`A page is not full: ${answer.slice(0, 300)}`);
}

async function forYou({ report, size }: Scene, side: Side): Promise<void> {
  const { fanline, tokens } = side;
  const readers = tokens.slice(-READERS);
  const query = JSON.parse(richQuery('forYou', 'reason')) as object;
  const pageAfter = async (token: string, after?: string, first?: number): Promise<string | undefined> =>
    /"hasNextPage":true,"endCursor":"([^"]+)"/.exec(
      await send(fanline.port, token, JSON.stringify({ ...query, variables: { after, first } })),
    )?.[1];
  let pages = 0;
  for (let after: string | undefined; pages++ === 0 || after;)
    after = await pageAfter(String(tokens[0]), after);
  if (pages !== 26) throw new Error(`A scroll has ${pages - 1} pages, and not 25`);

  // Others ask for the first pages, which would otherwise push these readers' scrolls out.
  const later = [];
  for (const [number, token] of readers.entries()) {
    const after = await pageAfter(token, undefined, 20 * (1 + (number % 5)));
    later.push({ token, body: JSON.stringify({ ...query, variables: { after } }) });
  }
  const contenders = {
    home: asking(fanline, tokens, richQuery()),
    first: { ...asking(fanline, tokens.slice(0, -READERS), JSON.stringify(query)), atOnce: 4 },
    later: eachAsking(side, later),
  };
  for (const contender of Object.values(contenders)) await requireEdges(contender);
  for (const { operation } of [contenders.home, contenders.later])
    await keepBusy(operation, (turn) => turn < WARM_UP);
  const costs = await inTurns(contenders, size.seconds);
  const work = 'The first page of For you, from 500 candidates, beside the rich home page';
  report.within(work, 'CPU ms', costs.first.cpuMs, costs.home.cpuMs, 10);
  const rate = costs.first.perSecond / 2;
  const p95 = percentile(
    latencies(await atRate(contenders.first.operation, rate, 2 * size.steadySeconds)),
    0.95,
  );
  report.add('The same at half its peak', '# a second; p95 # ms', [rate, p95], {
    words: 'under 100 ms',
    isMet: p95 < 100,
  });
  report.within(
    'Its later pages, beside the rich home page',
    'CPU ms',
    costs.later.cpuMs,
    costs.home.cpuMs,
    1.5,
  );
}

async function lists({ report, size }: Scene, side: Side): Promise<void> {
  const { fanline, tokens } = side;
  // Both pages lie below every timeline's floor.
  const after = postCursor({ id: BigInt(Date.now() - 20 * 86_400_000) << ID_TIME_SHIFT, authorId: 0n });
  const requests = [];
  for (const token of tokens.slice(0, READERS)) {
    const id = /"id":"(\w+)"/.exec(await send(fanline.port, token, bodyOf('{ userLists { id } }')))?.[1];
    const query = `query ($id: ID!) { userList(id: $id) { feed(first: 20, after: "${after}") { ${PAGE} } } }`;
    requests.push({ token, body: JSON.stringify({ query, variables: { id } }) });
  }
  const contenders = {
    list: eachAsking(side, requests),
    home: asking(fanline, tokens.slice(0, READERS), feedQuery({ after })),
  };
  for (const contender of Object.values(contenders)) await requireEdges(contender);
  const { list, home } = await inTurns(contenders, size.seconds);
  report.within(
    `A page of a list of ${MEMBERS}, beside a home page of 200 follows from Postgres`,
    'CPU ms',
    list.cpuMs,
    home.cpuMs,
    1.5,
  );
}

async function mutedWords({ report, size }: Scene, { fanline, tokens }: Side): Promise<void> {
  const [muting, others] = [1, 2].map((group) =>
    asking(fanline, tokens.slice(group * READERS, (group + 1) * READERS)),
  ) as [Contender, Contender];
  await requireEdges(muting);
  for (const { operation } of [muting, others]) await keepBusy(operation, (turn) => turn < WARM_UP);
  const costs = await inTurns({ muting, others }, size.seconds);
  report.within(
    `A home page with ${WORDS} muted words that match nothing, beside one with none`,
    'CPU ms',
    costs.muting.cpuMs,
    costs.others.cpuMs,
    1.3,
  );
}

export async function moreFeeds(scene: Scene): Promise<void> {
  const { accounts } = scene.size;
  const site = await scene.rig.site('more_feeds');
  await addRichData(site, accounts);
  await site.import({
    lists: ranks(READERS).flatMap((user) =>
      ranks(MEMBERS).map((number) => ({
        user,
        list: 'A list',
        member: (Number(user) + 7 * Number(number)) % accounts,
      })),
    ),
    muted_words: ranks(READERS, READERS).flatMap((user) =>
      ranks(WORDS).map((number) => ({
        user,
        text: `${'abcdefghijklmnopqrst'.slice(Number(number) % 16)}${number}`,
      })),
    ),
  });
  await settle(site);
  const side = { site, fanline: await site.fanline(), tokens: await site.tokens(ranks(accounts)) };
  await warm(side.fanline, side.tokens);
  for (const part of [forYou, lists, mutedWords]) await part(scene, side);
  await side.fanline.stop();
}
