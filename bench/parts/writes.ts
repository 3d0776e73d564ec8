import { pause } from '@fanline/platform';
import { besideEarlier, onEachSide, pairInTurns, reportPair } from '../compare.ts';
import { cpuMs } from '../cpu.ts';
import { ranks } from '../data.ts';
import { atRate, latencies, secondsOf, send } from '../load.ts';
import { asking, CREATE_POST, followMutation, pick, sidesOf, warm, type Scene, type Side } from '../scene.ts';
import type { Site } from '../site.ts';
import { inTurns, type Contender } from '../turns.ts';

const LOW_RATE = 20;
const LOW_RATE_ROUNDS = 5;
const STARS = 200;
const FIRST_STAR = 1_000_000_000;

/** The size of the tables with their indexes, for each row of the first. */
export async function bytesEach(site: Site, table: string, ...beside: string[]): Promise<number> {
  const sizes = [table, ...beside].map((name) => `pg_total_relation_size('${name}')`).join(' + ');
  return Number(
    (await site.sql<{ bytes: bigint }>(`SELECT (${sizes}) / count(*) AS bytes FROM ${table}`))[0]?.bytes,
  );
}

async function storage({ site, report }: Scene): Promise<void> {
  report.add('Postgres, indexes included', '# bytes an account, # a follow, # a post', [
    await bytesEach(site, 'users', 'user_keys', 'search_terms'),
    await bytesEach(site, 'relationships', 'followers'),
    await bytesEach(site, 'posts'),
  ]);
}

// The less popular half of the accounts posts and follows.
const smallAccounts = (tokens: string[]): string[] => tokens.slice(tokens.length / 2);

export const posting = ({ site, fanline, tokens }: Side): Contender => ({
  ...asking(fanline, smallAccounts(tokens), CREATE_POST),
  settle: () => site.drain(),
});

/** Follows accounts that few follow yet. It counts its own turns, so that no follow is made twice. */
export async function following(
  { site, fanline, tokens }: Side,
  accounts = tokens.length,
): Promise<Contender> {
  const small = smallAccounts(tokens);
  const targets = await site.sql<{ id: bigint }>(`SELECT id FROM users
    WHERE subject::int BETWEEN ${accounts / 4} AND ${accounts / 2 - 1} ORDER BY subject::int`);
  let made = 0;
  const operation = (): Promise<string> => {
    const turn = made++;
    const target = pick(targets, turn + Math.floor(turn / small.length));
    return send(fanline.port, pick(small, turn), followMutation(target.id));
  };
  return { pids: fanline.pids, operation, settle: () => site.drain() };
}

/** Everyone follows one new account, and then the next, beside the same follows spread over many new accounts. */
export async function followingOne({ report, size }: Scene, { site, fanline, tokens }: Side): Promise<void> {
  // The subjects are numbers like all others, which some parts sort by.
  const subjects = ranks(2 * STARS, FIRST_STAR);
  await site.import({ users: subjects.map((subject) => ({ subject })) });
  const stars = await site.sql<{ id: bigint }>(
    `SELECT id FROM users WHERE subject = ANY('{${subjects.join()}}')`,
  );
  const followingStar = (starOf: (turn: number, round: number) => number): Contender => ({
    pids: fanline.pids,
    operation(turn) {
      const { id } = stars[starOf(turn, Math.floor(turn / tokens.length))] as { id: bigint };
      return send(fanline.port, pick(tokens, turn), followMutation(id));
    },
    settle: () => site.drain(),
  });
  const { one, many } = await inTurns(
    {
      one: followingStar((_turn, round) => round),
      many: followingStar((turn, round) => STARS + ((turn + round) % STARS)),
    },
    size.seconds,
  );
  report.add(
    `Everyone following one account, beside ${STARS} accounts`,
    '# against # CPU ms; # against # a second',
    [one.cpuMs, many.cpuMs, one.perSecond, many.perSecond],
  );
}

/** The public ids of the oldest posts that are no replies or reposts. */
export const oldestPosts = ({ site }: Side, count: number): Promise<{ id: string }[]> =>
  site.sql(`SELECT 'p' || id || '_' || author_id AS id FROM posts
    WHERE reply_to_id IS NULL AND repost_id IS NULL ORDER BY posts.id LIMIT ${count}`);

/** Every account reacts once in a round, and no round repeats a reaction of another. `isHot` gives a round one post. */
export const reacting = (
  { site, fanline, tokens }: Side,
  posts: { id: string }[],
  isHot = false,
): Contender => ({
  pids: fanline.pids,
  operation(turn) {
    const query = 'mutation ($id: ID!) { react(postId: $id) { post { id } } }';
    const round = Math.floor(turn / tokens.length);
    const variables = posts[isHot ? round : (turn + round) % posts.length];
    return send(fanline.port, pick(tokens, turn), JSON.stringify({ query, variables }));
  },
  settle: () => site.drain(),
});

/** Idle stretches alternate with loaded ones, and what the servers use when idle is taken off. */
async function cpuMsAtLowRate(contender: Contender, seconds: number): Promise<number> {
  const idle = { cpuMs: 0, seconds: 0 };
  const loaded = { cpuMs: 0, seconds: 0 };
  const addTo = async (total: typeof idle, work: () => Promise<void>): Promise<void> => {
    const before = cpuMs(contender.pids);
    total.seconds += await secondsOf(work);
    total.cpuMs += cpuMs(contender.pids) - before;
  };
  let operations = 0;
  // What the work before has left behind, such as garbage, should count on neither side.
  await pause(seconds * 1000);
  for (let round = 0; round < LOW_RATE_ROUNDS; round++) {
    await addTo(loaded, async () => {
      const times = latencies(await atRate(contender.operation, LOW_RATE, seconds));
      operations += times.length;
      await contender.settle?.();
    });
    await addTo(idle, () => pause(seconds * 1000));
  }
  return (loaded.cpuMs - (idle.cpuMs * loaded.seconds) / idle.seconds) / operations;
}

/** What writes cost a busy server, and what the base data takes. */
export async function writes(scene: Scene): Promise<void> {
  const { report, size } = scene;
  await storage(scene);
  // Posts go first, while every reader has a timeline to push to: a follow makes its reader's miss.
  const posts = await besideEarlier(scene, posting);
  reportPair(report, '`createPost` by a small account, with its delivery', posts);
  const followers = await onEachSide(scene, following);
  const follows = await pairInTurns(followers, size.seconds);
  reportPair(report, '`follow`, with its background work', follows);
  const slowly = await cpuMsAtLowRate(followers.ours, size.seconds);
  report.add(
    `\`follow\` with its background work at ${LOW_RATE} a second, beside the same at its peak`,
    '# against # CPU ms: #×',
    [slowly, follows.ours.cpuMs, slowly / follows.ours.cpuMs],
  );
  for (const { fanline, tokens } of sidesOf(scene)) await warm(fanline, smallAccounts(tokens));
}
