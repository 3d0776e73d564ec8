import { strictEqual } from 'node:assert';
import { addPosts, ranks } from '../data.ts';
import { send } from '../load.ts';
import { asking, FEED, pick, warm, warmUp, type Scene, type Side } from '../scene.ts';
import type { Server } from '../site.ts';
import { inTurns, type Cost } from '../turns.ts';

/** Stock federation knows no reposts, so the site must have none. */
export async function besideStock(
  { site, fanline, tokens }: Side,
  seconds: number,
): Promise<Record<'ours' | 'stock', Cost>> {
  const subgraphs = await Promise.all(['users', 'posts', 'feed'].map((name) => site.baseline('stock', name)));
  const gateway = await site.baseline('stock', 'gateway', ...subgraphs.map(({ port }) => String(port)));
  const servers = [gateway, ...subgraphs];
  const pageOf = async ({ port }: Server, turn: number): Promise<string> =>
    (await send(port, pick(tokens, turn), FEED)).trim();
  for (let turn = 0; turn < 100; turn++)
    strictEqual(await pageOf(gateway, turn), await pageOf(fanline, turn));
  // A query that reads nothing fills the feed subgraph's cache of tokens.
  await warm(subgraphs[2] as Server, tokens, JSON.stringify({ query: '{ __typename }' }));
  await warm(fanline, tokens);
  const contenders = {
    ours: asking(fanline, tokens),
    stock: asking({ port: gateway.port, pids: servers.flatMap(({ pids }) => pids) }, tokens),
  };
  await warmUp(Object.values(contenders));
  const costs = await inTurns(contenders, seconds / 3, 9);
  await Promise.all(servers.map((server) => server.stop()));
  return costs;
}

export async function plainPage({ graph: site, report, size }: Scene): Promise<void> {
  await addPosts(site, ranks(size.accounts));
  const side = { site, fanline: await site.fanline(), tokens: await site.tokens(ranks(size.accounts)) };
  const { ours, stock } = await besideStock(side, size.seconds);
  report.ahead('The plain page, beside stock federation', 'CPU ms', ours.cpuMs, stock.cpuMs, 15);
  await side.fanline.stop();
}
