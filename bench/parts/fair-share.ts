import { ranks } from '../data.ts';
import { atRate, percentileMs, percentRefused, refusals, send, type Operation } from '../load.ts';
import { asking, feedQuery, warm, type Scene, type Side } from '../scene.ts';

const HEAVY = 'follows_everybody';
const HEAVY_PAGE = 11;
const HEAVY_PER_SECOND = 45;
const OTHERS_PER_SECOND = 50;

/** Adds an account that follows every other, and gives its request for a deep page. */
async function heavyRequest({ site, fanline, tokens }: Side): Promise<Operation> {
  await site.import({
    follows: ranks(tokens.length).map((followee) => ({ follower: HEAVY, followee })),
  });
  await site.sql('VACUUM ANALYZE');
  // An import makes every timeline miss.
  await warm(fanline, tokens);
  const [token = ''] = await site.tokens([HEAVY]);
  let body = feedQuery();
  for (let page = 1; page < HEAVY_PAGE; page++) {
    const after = /"endCursor":"([^"]+)"/.exec(await send(fanline.port, token, body))?.[1];
    if (!after) throw new Error(`The heavy account's feed has no page ${page}`);
    body = feedQuery({ after });
  }
  return () => send(fanline.port, token, body);
}

async function measure({ report, size }: Scene, side: Side, work: string, hasTarget: boolean): Promise<void> {
  const heavy = await heavyRequest(side);
  const { operation } = asking(side.fanline, side.tokens);
  const seconds = 5 * size.seconds;
  const calm = await atRate(operation, OTHERS_PER_SECOND, seconds);
  const [busy, own] = await Promise.all([
    atRate((turn) => operation(calm.length + turn), OTHERS_PER_SECOND, seconds),
    atRate(heavy, HEAVY_PER_SECOND, seconds),
  ]);
  const [without, during] = [percentileMs(calm, 0.95), percentileMs(busy, 0.95)];
  const isMet = during <= 3 * without && refusals([...calm, ...busy]).length === 0;
  report.add(
    work,
    'p50 # against # ms; p95 # against # ms: #×; #% refused',
    [
      percentileMs(busy, 0.5),
      percentileMs(calm, 0.5),
      during,
      without,
      during / without,
      percentRefused(busy),
    ],
    hasTarget ? { words: 'p95 within 3×, none refused', isMet } : undefined,
  );
  const refused = refusals(own);
  const served = own.filter(({ error }) => !error);
  const kinds = Object.entries({ refusals: refused, pages: served }).filter(([, some]) => some.length > 0);
  report.add(
    'That account itself',
    ['#% refused', ...kinds.map(([kind]) => `${kind} p50 # ms, p95 # ms`)].join('; '),
    [
      percentRefused(own),
      ...kinds.flatMap(([, some]) => [percentileMs(some, 0.5), percentileMs(some, 0.95)]),
    ],
  );
}

export async function fairShare(scene: Scene): Promise<void> {
  const follows = scene.size.accounts.toLocaleString('en');
  const work = `Others' first pages while an account with ${follows} follows asks for its ${HEAVY_PAGE}th page ${HEAVY_PER_SECOND} times a second, beside without it`;
  await measure(scene, scene, work, true);
  if (scene.earlier) await measure(scene, scene.earlier, "Others' first pages at the earlier commit", false);
}
