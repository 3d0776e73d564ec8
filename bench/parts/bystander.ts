// How late a webhook comes while others cause far more events than its receiver can take.
import { text } from 'node:stream/consumers';
import { pause, signToken } from '@fanline/platform';
import { startBackend, WEBHOOK_SECRET } from '../backend.ts';
import { ranks } from '../data.ts';
import { atRate, keepBusy, latencies, percentile, secondsOf, send } from '../load.ts';
import { CREATE_POST, type Scene } from '../scene.ts';
import { addAccounts } from '../spaces/large-data.ts';

const RECEIVER_MS = 100;
const PROBES_PER_SECOND = 4;
const FANS_AT_ONCE = 256;
const SUBJECTS_IN_A_CALL = 1000;

const mutation = (field: string): string => JSON.stringify({ query: `mutation { ${field} }` });
const reaction = (postId: string): string => mutation(`react(postId: "${postId}") { post { id } }`);

export async function bystander({ rig, report, size }: Scene): Promise<void> {
  const [site, seconds] = [await rig.site('bystander'), 2 * size.steadySeconds];
  const [fans, people] = [2000 * seconds, 10_000 * seconds];
  const bells = people / 2;
  await addAccounts(site, people);
  await site.import({
    follows: ranks(bells, 1).map((follower) => ({ follower, followee: 0, notifies_of_posts: true })),
  });
  await site.sql('ANALYZE');

  /** By the id of the post that a bystander has reacted to. */
  const awaited = new Map<string, () => void>();
  const { url, listener } = await startBackend((request, response) => {
    void text(request).then((body) => {
      const { data } = JSON.parse(body) as { data: { push: boolean; postId: string } };
      if (data.push) awaited.get(data.postId)?.();
      setTimeout(() => response.writeHead(204).end(), RECEIVER_MS);
    });
  });
  listener.unref();
  const server = await site.fanline({ WEBHOOK_URLS: url, WEBHOOK_SECRET });
  const [tokens, staff] = [
    await site.tokens(ranks(fans)),
    await signToken(site.config, 'staff', { admin: true }),
  ];
  const ask = (account: number, body: string): Promise<string> =>
    send(server.port, String(tokens[account]), body);
  const post = async (account: number): Promise<string> =>
    String(/"id":"(\w+)"/.exec(await ask(account, CREATE_POST))?.[1]);

  let nextAccount = 2;
  /** Times reactions to quiet posts, each from its mutation's answer to its `inbox.added` at the receiver. */
  async function timeDuring(what: string, flood: (goesOn: () => boolean) => Promise<unknown>): Promise<void> {
    const posts = await Promise.all(ranks(PROBES_PER_SECOND * seconds).map(() => post(nextAccount++)));
    await site.drain();
    // What the last flood has left is not sent.
    await site.sql(
      `UPDATE webhook_receivers SET (position, bulk_position) = (SELECT max(position), max(position) FROM change_events)`,
    );
    const countEvents = (): Promise<number> => site.platform.db.prisma.changeEvent.count();
    const [before, endsAt] = [await countEvents(), performance.now() + 1000 * seconds];
    const times: number[] = [];
    async function probe(turn: number): Promise<void> {
      const postId = String(posts[turn]);
      const pushed = new Promise<void>((resolve) => awaited.set(postId, resolve));
      await ask(nextAccount++, reaction(postId));
      times.push(await secondsOf(() => pushed));
    }
    const [outcomes, logged] = await Promise.all([
      atRate(probe, PROBES_PER_SECOND, seconds),
      pause(1000 * seconds).then(countEvents),
      flood(() => performance.now() < endsAt),
    ]);
    report.add(
      `A bystander's webhook, to a receiver that takes ${RECEIVER_MS} ms, ${what}`,
      'p50 # s, at most # s, with # events logged a second; with the mutation, at most # s',
      [
        percentile(times, 0.5),
        Math.max(...times),
        (logged - before) / seconds,
        Math.max(...latencies(outcomes)) / 1000,
      ],
      { words: 'under 5 s', isMet: Math.max(...times) < 5 },
    );
  }

  const viral = reaction(await post(1));
  await timeDuring('while one post gets all the reactions that the server can take', (goesOn) =>
    keepBusy(
      (turn) => ask(turn, viral),
      (turn) => turn < fans && goesOn(),
      FANS_AT_ONCE,
    ),
  );

  const campaign = (call: number): Promise<string> => {
    const subjects = JSON.stringify(ranks(SUBJECTS_IN_A_CALL, call * SUBJECTS_IN_A_CALL));
    const input = `{ subjects: ${subjects}, kind: "news", clientId: "call-${call}" }`;
    return send(server.port, staff, mutation(`notify(input: ${input}) { accepted }`));
  };
  await timeDuring('during a `notify` campaign', (goesOn) =>
    keepBusy(campaign, (call) => call < people / SUBJECTS_IN_A_CALL && goesOn(), 1),
  );

  await timeDuring(`during a post with ${bells.toLocaleString('en')} bells`, () => post(0));

  await server.stop();
  listener.close();
}
