// One caller does its worst inside the default limits, while others read their feeds.
import { pause } from '@fanline/platform';
import { cpuMs, residentMb } from '../cpu.ts';
import { ranks, settle, TEXT } from '../data.ts';
import { atRate, percentileMs, percentRefused, refusals, send, type Outcome } from '../load.ts';
import type { Rig } from '../rig.ts';
import { asking, warm, type Scene } from '../scene.ts';
import type { Server, Site } from '../site.ts';
import { generatedSite } from './import.ts';

const OTHERS = 500;
const OTHERS_PER_SECOND = 100;
const FLOOD_PER_SECOND = 40;
const FANS = ranks(2000).map((rank) => `fan_${rank}`);
const HOUR_MS = 3_600_000;

const POST = 'id repostCount replyCount';
const FLOODS = {
  '100 followers with 35 reposts each': `{ user(handle: "star") { followers(first: 100) { edges { node {
    posts(first: 35, reposts: true) { edges { node { ${POST} } } } } } } } }`,
  'a tag with 22,000 private posts': `{ taggedPosts(tag: "hidden") { edges { node { ${POST} } } } }`,
};
const LISTS = `{ userLists { feed(first: 1) { edges { node { ${POST} } } } } }`;

/** The star's 2,000 followers have reposted the same 50 posts within an hour, and the reader has 50 lists of 200 of them. */
export async function stallsSite(rig: Rig, checkout?: string): Promise<Site> {
  const { site } = await generatedSite(rig, checkout ? 'stalls_earlier' : 'stalls', OTHERS, checkout);
  const start = Date.now() - 2 * HOUR_MS;
  await site.import({
    follows: FANS.map((follower) => ({ follower, followee: 'star' })),
    posts: [
      ...ranks(50).map((id, at) => ({ author: 'star', id, created_at: start + at, text: TEXT })),
      ...ranks(22_000).map((id, at) => ({ author: 'shy', created_at: start + at, text: `#hidden ${id}` })),
    ],
  });
  const posts = await site.sql<{ id: string }>(
    `SELECT 'p' || id || '_' || author_id AS id FROM posts WHERE author_id = ${await site.idOf('star')}`,
  );
  await site.import({
    reposts: FANS.flatMap((user, fan) =>
      posts.map(({ id }, at) => ({ user, post: id, created_at: start + 1000 + 1500 * fan + at })),
    ),
    lists: ranks(50).flatMap((list, at) =>
      FANS.slice(30 * at, 30 * at + 200).map((member) => ({ user: 'reader', list, member })),
    ),
  });
  // As just after an account goes private, the tag's index still has its posts.
  await site.sql(`UPDATE users SET is_private = true WHERE subject = 'shy'`);
  await settle(site);
  return site;
}

/** The server's CPU in the half second that starts this long from now, as a share of one core. */
async function busyAfter({ pids }: Server, ms: number): Promise<number> {
  await pause(ms);
  const before = cpuMs(pids);
  await pause(500);
  return (cpuMs(pids) - before) / 5;
}

async function measure({ report, rig, size }: Scene, checkout?: string): Promise<void> {
  const site = await stallsSite(rig, checkout);
  const [reader = '', ...tokens] = await site.tokens(['reader', ...ranks(OTHERS)]);
  const target = (words: string, isMet: boolean): { words: string; isMet: boolean } | undefined =>
    checkout ? undefined : { words, isMet };
  const where = checkout ? ', at the earlier commit' : '';
  const seconds = 3 * size.seconds;

  for (const [name, query] of Object.entries(FLOODS)) {
    const server = await site.fanline({ RATE_LIMITS: 'on' });
    for (let round = 0; round < 4; round++) await warm(server, tokens);
    const others = (): Promise<Outcome[]> =>
      atRate(asking(server, tokens).operation, OTHERS_PER_SECOND, seconds);
    const calm = await others();
    const calmMb = residentMb(Number(server.pids[0]));
    const flood = atRate(() => send(server.port, '', JSON.stringify({ query })), FLOOD_PER_SECOND, seconds);
    const [during, busy] = await Promise.all([others(), busyAfter(server, 1000 * (seconds + 2))]);
    const [p95, calmP95] = [percentileMs(during, 0.95), percentileMs(calm, 0.95)];
    report.add(
      `Others' first pages while a visitor asks for ${name} ${FLOOD_PER_SECOND} times a second, beside without it${where}`,
      'p50 # against # ms; p95 # against # ms: #×; #% refused',
      [
        percentileMs(during, 0.5),
        percentileMs(calm, 0.5),
        p95,
        calmP95,
        p95 / calmP95,
        percentRefused(during),
      ],
      target('p95 within 3×, none refused', p95 <= 3 * calmP95 && refusals(during).length === 0),
    );
    // The earlier commit would take minutes to answer them all.
    const refused = checkout ? [] : [percentRefused(await flood)];
    report.add(
      `The server 2 s after that flood${where}`,
      `#% of a core; # against # MB${checkout ? '' : "; #% of the visitor's queries refused"}`,
      [busy, residentMb(Number(server.pids[0])), calmMb, ...refused],
      target('under 20% of a core', busy < 20),
    );
    await server.stop();
  }

  const server = await site.fanline({ RATE_LIMITS: 'on' });
  const ask = (signal?: AbortSignal): Promise<unknown> =>
    fetch(`http://127.0.0.1:${server.port}/graphql`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', authorization: `Bearer ${reader}` },
      body: JSON.stringify({ query: LISTS }),
      signal,
    }).then(
      (response) => response.text(),
      () => {},
    );
  const before = cpuMs(server.pids);
  await ask();
  const whole = cpuMs(server.pids) - before;
  await ask(AbortSignal.timeout(50));
  const busy = await busyAfter(server, 300);
  report.add(
    `The first post of each of 50 lists whose 200 members repost the same 50 posts${where}`,
    '# CPU ms; #% of a core 0.3 s after a client has left it',
    [whole, busy],
    target('stopped', busy < 20),
  );
  await server.stop();
}

export async function stalls(scene: Scene): Promise<void> {
  await measure(scene);
  if (scene.earlier) await measure(scene, scene.earlier.site.checkout);
}
