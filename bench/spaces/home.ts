// What spaces and followed tags cost the real page.
import { ok } from 'node:assert';
import { ranks } from '../data.ts';
import { send } from '../load.ts';
import { REAL_PAGE } from '../real-page.ts';
import { asking, pick, warmUp, type Scene, type Side } from '../scene.ts';
import type { Server } from '../site.ts';
import { inTurns, type Contender } from '../turns.ts';
import { addRoutes, TAGS_EACH } from './home-data.ts';

const ROUTES = JSON.stringify({ query: '{ feed(first: 20) { edges { space { id } tag } } }' });

/** Two processes of the same commit differ by more than the target allows, so several new pairs are measured. */
const PAIRS = 4;

export async function withoutRoutes(scene: Scene): Promise<void> {
  const { earlier, report, size } = scene;
  if (!earlier) return;
  const reading = (server: Server, { tokens }: Side): Contender =>
    asking(server, tokens.slice(0, size.accounts / 5), REAL_PAGE);
  const total = { ours: 0, theirs: 0 };
  const ratios: number[] = [];
  for (let pair = 0; pair < PAIRS; pair++) {
    const servers = await Promise.all([scene.site.withoutWorker(), earlier.site.withoutWorker()]);
    const contenders = { ours: reading(servers[0], scene), theirs: reading(servers[1], earlier) };
    await Promise.all(Object.values(contenders).map((each) => warmUp([each], 0.6 * size.accounts)));
    const { ours, theirs } = await inTurns(contenders, size.seconds / 6, 6);
    total.ours += ours.cpuMs;
    total.theirs += theirs.cpuMs;
    ratios.push(ours.cpuMs / theirs.cpuMs);
    await Promise.all(servers.map((server) => server.stop()));
  }
  const work = 'The real page of a reader with no spaces or tags, beside the earlier commit';
  report.within(work, 'CPU ms', total.ours / PAIRS, total.theirs / PAIRS, 1.05);
  report.add(`The same in each of ${PAIRS} pairs of processes`, '#× to #×', [
    Math.min(...ratios),
    Math.max(...ratios),
  ]);
}

/** How much of these readers' pages is there only through a space or a tag. */
async function percentRouted(port: number, readers: string[]): Promise<number> {
  let routed = 0;
  for (let turn = 0; turn < 200; turn++)
    routed += (await send(port, pick(readers, turn), ROUTES)).match(/"(id|tag)":"/g)?.length ?? 0;
  return (100 * routed) / (200 * 20);
}

export async function withRoutes({ spare: site, report, size }: Scene): Promise<void> {
  const fifth = size.accounts / 5;
  const groups = [
    { readers: ranks(fifth, 2 * fifth), spaces: 50 },
    { readers: ranks(fifth / 10, 3 * fifth), spaces: 1000 },
  ] as const;
  await addRoutes(site, [...groups]);
  const fanline = await site.fanline();
  const [none, some, most] = await Promise.all([
    site.tokens(ranks(fifth, fifth)),
    site.tokens(groups[0].readers),
    site.tokens(groups[1].readers),
  ]);
  const shares = [await percentRouted(fanline.port, some), await percentRouted(fanline.port, most)];
  ok(Number(shares[0]) > 32, `Only ${shares[0]}% of the pages come from spaces and tags`);
  report.add(
    'The share of a page that spaces and tags bring, with 50 spaces and with 1,000',
    '#% and #%',
    shares,
  );

  const contenders = {
    none: asking(fanline, none, REAL_PAGE),
    some: asking(fanline, some, REAL_PAGE),
    most: asking(fanline, most, REAL_PAGE),
  };
  await warmUp(Object.values(contenders), 2 * fifth);
  const costs = await inTurns(contenders, size.seconds / 3, 9);
  const work = `The real page of a reader with 50 spaces and ${TAGS_EACH} tags, beside one with none`;
  report.within(work, 'CPU ms', costs.some.cpuMs, costs.none.cpuMs, 1.3);
  report.within('The same with 1,000 spaces', 'CPU ms', costs.most.cpuMs, costs.none.cpuMs, 3);
  await fanline.stop();
}
