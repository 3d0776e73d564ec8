// `notify` to very many people, beside others' feed pages, posts and inbox items.
import { pause, signToken } from '@fanline/platform';
import { cpuMs } from '../cpu.ts';
import { addFollows, addPosts, ranks } from '../data.ts';
import { atRate, keepBusy, percentile, secondsOf, send, type Outcome } from '../load.ts';
import { reportBesideCalm } from '../moderation/beside-calm.ts';
import { asking, CREATE_POST, followMutation, warm, warmUp, type Scene } from '../scene.ts';
import { accountId, addAccounts } from '../spaces/large-data.ts';
import { timesToVisible } from '../visible.ts';

const READERS = 1000;
const SUBJECTS_IN_A_CALL = 1000;
const ITEMS_PER_SECOND = 5000;
/** The backend sends a little faster than the target, which includes the work after its last call. */
const PACE = 1.05 * ITEMS_PER_SECOND;
const CALLS_AT_ONCE = 2;
const PAGES_PER_SECOND = 100;
/** A campaign that is too slow ends here. */
const MOST_SECONDS = 200;

const NOTIFY = 'mutation ($input: NotifyInput!) { notify(input: $input) { accepted } }';
const INBOX = JSON.stringify({ query: '{ inbox(types: [REPLIED]) { edges { node { post { id } } } } }' });

export async function campaign({ rig, report, size }: Scene): Promise<void> {
  const site = await rig.site('campaign');
  await addAccounts(site, size.followers);
  await site.sql('ANALYZE');
  await addFollows(site, READERS);
  await addPosts(site, ranks(READERS));
  const [fanline, tokens] = [await site.fanline(), await site.tokens(ranks(READERS))];
  const [{ port }, staff] = [fanline, await signToken(site.config, 'staff', { admin: true })];

  function notify(clientId: string, call: number): Promise<string> {
    const subjects = ranks(SUBJECTS_IN_A_CALL, call * SUBJECTS_IN_A_CALL);
    const input = {
      subjects,
      kind: 'sale',
      clientId,
      data: { title: 'Half price until Sunday', path: '/sale' },
    };
    return send(port, staff, JSON.stringify({ query: NOTIFY, variables: { input } }));
  }

  // Two accounts that nobody else follows, so that their posts cost little.
  const [author = '', reader = ''] = await site.tokens(ranks(2, READERS));
  await send(port, reader, followMutation(accountId(READERS)));
  const parent = String(/p\d+_\d+/.exec(await send(port, reader, CREATE_POST)));
  const write = JSON.stringify({
    query: `mutation { createPost(input: { text: "A reply", replyToId: "${parent}" }) { post { id } } }`,
  });

  /** What others do for as long as the work takes. */
  async function beside(
    work: () => Promise<unknown>,
  ): Promise<{ pages: Outcome[]; posts: number[]; items: number[] }> {
    const times = { pages: [] as Outcome[], posts: [] as number[], items: [] as number[] };
    const state = { isOver: false };
    async function repeat(step: (turn: number) => Promise<unknown>): Promise<void> {
      for (let turn = 0; !state.isOver; turn++) await step(turn);
    }
    const { operation } = asking(fanline, tokens);
    await Promise.all([
      work().finally(() => (state.isOver = true)),
      repeat(async (second) =>
        times.pages.push(
          ...(await atRate((turn) => operation(second * PAGES_PER_SECOND + turn), PAGES_PER_SECOND, 1)),
        ),
      ),
      repeat(async () => {
        times.posts.push(...(await timesToVisible(port, [{ author, reader }])));
        times.items.push(...(await timesToVisible(port, [{ author, reader, write }], INBOX)));
        await pause(250);
      }),
    ]);
    return times;
  }

  try {
    await site.drain();
    await warm(fanline, tokens);
    await warmUp([asking(fanline, tokens)], 2000);
    for (let call = 0; call < 5; call++) await notify('warm-up', call);
    await site.drain();
    const calm = await beside(() => pause(1000 * size.steadySeconds));

    let [calls, seconds] = [0, 0];
    const cpuNow = (): number[] => [cpuMs(fanline.pids.slice(0, 1)), cpuMs(fanline.pids.slice(1))];
    const cpuBefore = cpuNow();
    const busy = await beside(async () => {
      const startedAt = performance.now();
      seconds = await secondsOf(async () => {
        calls = await keepBusy(
          async (call) => {
            await pause(
              Math.max(0, startedAt + (1000 * call * SUBJECTS_IN_A_CALL) / PACE - performance.now()),
            );
            await notify('sale', call);
          },
          (call) =>
            call * SUBJECTS_IN_A_CALL < size.followers && performance.now() - startedAt < 1000 * MOST_SECONDS,
          CALLS_AT_ONCE,
        );
        while ((await site.sql(`SELECT FROM outbox WHERE lane = 'bulk' LIMIT 1`)).length > 0)
          await pause(100);
      });
    });

    const items = calls * SUBJECTS_IN_A_CALL;
    const cpu = cpuNow().map((ms, at) => (ms - (cpuBefore[at] ?? 0)) / items);
    const [logged] = await site.sql<{ count: number }>(
      `SELECT count(*)::int FROM change_events WHERE type = 'inbox.added' AND detail = 'APP'`,
    );
    if (logged?.count !== items + 5 * SUBJECTS_IN_A_CALL)
      throw new Error(`${logged?.count} events were logged for ${items} items`);
    report.add(
      `\`notify\` to ${items.toLocaleString('en')} people, until their events are logged`,
      '# items a second',
      [items / seconds],
      {
        words: `${ITEMS_PER_SECOND.toLocaleString('en')} a second`,
        isMet: items / seconds >= ITEMS_PER_SECOND,
      },
    );
    report.add(
      "An item's CPU, with its share of the others' requests",
      '# ms in Fanline, # in the stores',
      cpu,
    );
    reportBesideCalm(
      report,
      'A feed page meanwhile, beside before',
      { busy: busy.pages, calm: calm.pages },
      1.5,
    );
    for (const [work, which] of [
      ["Another's post to its follower's feed", 'posts'],
      ["Another's reply to its inbox item", 'items'],
    ] as const) {
      const during = percentile(busy[which], 0.95);
      report.add(
        `${work} meanwhile, beside before`,
        'p95 # against # ms',
        [during, percentile(calm[which], 0.95)],
        {
          words: 'p95 under 200 ms',
          isMet: during < 200,
        },
      );
    }
  } finally {
    await fanline.stop();
  }
}
