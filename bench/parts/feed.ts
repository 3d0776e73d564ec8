import { deepStrictEqual } from 'node:assert';
import { atRate, keepBusy, latencies, percentile, send } from '../load.ts';
import type { Server, Site } from '../site.ts';
import { asking, FEED, pick, warm, WARM_UP, type Scene } from '../scene.ts';
import { inTurns, type Contender, type Cost } from '../turns.ts';

const LABELS = {
  stock: 'Stock federation',
  single: 'One Apollo Server, SQL pull',
  narrowed: 'One Apollo Server, narrowed pull',
  fanline: 'Fanline',
  bare: 'Its store calls with no GraphQL',
};
type Name = keyof typeof LABELS;
const NAMES = Object.keys(LABELS) as Name[];

const byName = <Value>(value: (name: Name) => Value): Record<Name, Value> =>
  Object.fromEntries(NAMES.map((name) => [name, value(name)])) as Record<Name, Value>;

/** Starts the baselines, requires the same pages from all, and stops them after the work. */
export async function withContenders<Result>(
  site: Site,
  fanline: Server,
  tokens: string[],
  work: (contenders: Record<Name, Contender>) => Promise<Result>,
): Promise<Result> {
  const subgraphs = await Promise.all(['users', 'posts', 'feed'].map((name) => site.baseline(name)));
  const gateway = await site.baseline('gateway', ...subgraphs.map(({ port }) => String(port)));
  const [single, narrowed, bare] = await Promise.all([
    site.baseline('single'),
    site.baseline('narrowed'),
    site.baseline('bare'),
  ]);
  const stock = { ...gateway, pids: [gateway, ...subgraphs].flatMap(({ pids }) => pids) };
  const servers = { stock, single, narrowed, fanline, bare };
  for (let turn = 0; turn < 100; turn++) {
    const pages = await Promise.all(
      NAMES.map(
        async (name) => JSON.parse(await send(servers[name].port, pick(tokens, turn), FEED)) as unknown,
      ),
    );
    for (const page of pages) deepStrictEqual(page, pages[0]);
  }
  // A baseline's token cache is filled by a query that reads nothing.
  for (const server of [subgraphs[2] as Server, single, narrowed])
    await warm(server, tokens, JSON.stringify({ query: '{ __typename }' }));
  for (const server of [bare, fanline]) await warm(server, tokens);
  for (const name of NAMES) await keepBusy(asking(servers[name], tokens).operation, (turn) => turn < WARM_UP);
  const result = await work(byName((name) => asking(servers[name], tokens)));
  await Promise.all([...subgraphs, gateway, single, narrowed, bare].map((server) => server.stop()));
  return result;
}

export const feed = ({ site, fanline, tokens, report, size }: Scene): Promise<void> =>
  withContenders(site, fanline, tokens, async (contenders) => {
    const costs: Record<Name, Cost> = await inTurns(contenders, size.seconds);
    const ours = costs.fanline.cpuMs;
    report.ahead('Feed page, beside stock federation', 'CPU ms', ours, costs.stock.cpuMs, 10);
    report.ahead(
      'The same, beside one Apollo Server and one SQL pull query',
      'CPU ms',
      ours,
      costs.single.cpuMs,
      2.5,
    );
    report.ahead('The same, that server given the narrowed pull query', 'CPU ms', ours, costs.narrowed.cpuMs);
    report.within(
      'The same, beside its own store calls with no GraphQL',
      'CPU ms',
      ours,
      costs.bare.cpuMs,
      1.3,
    );
    const rate = Math.round(costs.stock.perSecond / 2);
    for (const name of NAMES) {
      const times = latencies(await atRate(contenders[name].operation, rate, size.seconds));
      report.add(`${LABELS[name]}: peak, and latency at ${rate} a second`, '# a second; p50 # ms, p95 # ms', [
        costs[name].perSecond,
        percentile(times, 0.5),
        percentile(times, 0.95),
      ]);
    }
    const bars = (field: keyof Cost): Record<string, number> =>
      Object.fromEntries(NAMES.map((name) => [LABELS[name], costs[name][field]]));
    report.chart('feed-cpu.svg', 'CPU ms for one feed page, stores included (less is better)', bars('cpuMs'));
    report.chart('feed-throughput.svg', 'Feed pages a second (more is better)', bars('perSecond'));
  });
