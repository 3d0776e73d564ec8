import { deepStrictEqual, ok } from 'node:assert';
import { DAY_MS } from '@fanline/platform';
import { TUNED_TABLES, VACUUM_TUNED } from '../baselines/tuned/tables.ts';
import { atRate, latencies, percentile } from '../load.ts';
import { edgesOf, REAL_PAGE, withoutIds } from '../real-page.ts';
import { asking, pick, warm, warmUp, type Scene, type Side } from '../scene.ts';
import type { Server, Site } from '../site.ts';
import { inTurns, type Contender, type Cost } from '../turns.ts';

const LABELS: Record<string, string> = {
  earlier: 'The earlier commit',
  apollo: 'One tuned statement, Apollo Server',
  jit: 'One tuned statement, graphql-jit',
  ours: 'Fanline',
};

/** The entries among these that repeat a post which entered the reader's feed in the day before. */
async function echoesAmong(site: Site, reader: string, ids: string[]): Promise<string[]> {
  const rows = await site.sql<{ id: string }>(`WITH feed AS (SELECT * FROM tuned.entries
      WHERE user_id IN (SELECT other_id FROM tuned.follows WHERE user_id = ${reader} UNION SELECT ${reader}))
    SELECT entry.id::text FROM feed entry JOIN feed other USING (post_id)
    WHERE entry.id = ANY('{${ids.join()}}') AND other.id BETWEEN entry.id - ${DAY_MS} AND entry.id - 1`);
  return rows.map(({ id }) => id);
}

/** A baseline's page, less its echoes, must be the start of Fanline's. */
async function requireSamePages({ site, fanline, tokens }: Side, baselines: Server[]): Promise<void> {
  for (let turn = 0; turn < 100; turn++) {
    const token = pick(tokens, turn);
    const { sub } = JSON.parse(Buffer.from(String(token.split('.')[1]), 'base64url').toString()) as {
      sub: string;
    };
    const [ours = [], theirs = [], ...others] = await Promise.all(
      [fanline, ...baselines].map((server) => edgesOf(server, token)),
    );
    for (const page of others) deepStrictEqual(page, theirs);
    ok(theirs.length >= ours.length);
    const echoes = await echoesAmong(
      site,
      sub,
      theirs.map(({ cursor }) => cursor),
    );
    const shown = theirs.filter(({ cursor }) => !echoes.includes(cursor));
    deepStrictEqual(withoutIds(shown), withoutIds(ours.slice(0, shown.length)));
  }
}

type Costs = Record<'ours' | 'apollo' | 'jit', Cost> & Partial<Record<string, Cost>>;

/** Measures the real page of Fanline, of both tuned baselines and of the `others`, which stay up for `then`. */
export async function besideTuned(
  side: Side,
  others: Record<string, Contender>,
  seconds: number,
  then?: (contenders: Record<string, Contender>, costs: Costs) => Promise<void>,
): Promise<Costs> {
  const { site, fanline, tokens } = side;
  for (const sql of [TUNED_TABLES, VACUUM_TUNED, 'CHECKPOINT']) await site.sql(sql);
  const [apollo, jit] = await Promise.all([site.baseline('tuned', 'apollo'), site.baseline('tuned', 'jit')]);
  await requireSamePages(side, [apollo, jit]);
  const contenders = {
    ours: asking(fanline, tokens, REAL_PAGE),
    apollo: asking(apollo, tokens, REAL_PAGE),
    jit: asking(jit, tokens, REAL_PAGE),
    ...others,
  };
  await warmUp(Object.values(contenders));
  const costs = await inTurns(contenders, seconds / 3, 9);
  await then?.(contenders, costs);
  await Promise.all([apollo.stop(), jit.stop()]);
  return costs;
}

export async function realPage(scene: Scene): Promise<void> {
  const { site, tokens, earlier, report, size } = scene;
  const forgetful = await site.withoutWorker({ MEMORY_MB: '0' });
  await warm(forgetful, tokens, JSON.stringify({ query: '{ __typename }' }));
  const others = {
    forgetful: asking(forgetful, tokens, REAL_PAGE),
    ...(earlier && { earlier: asking(earlier.fanline, earlier.tokens, REAL_PAGE) }),
  };
  await besideTuned(scene, others, size.seconds, async (contenders, costs) => {
    const [ours, unkept] = [costs.ours.cpuMs, Number(costs.forgetful?.cpuMs)];
    report.ahead(
      'The real page, beside one tuned statement under graphql-jit',
      'CPU ms',
      ours,
      costs.jit.cpuMs,
      2,
    );
    report.ahead('The same, beside that statement under Apollo Server', 'CPU ms', ours, costs.apollo.cpuMs);
    if (costs.earlier) {
      report.ahead('The same, beside the earlier commit', 'CPU ms', ours, costs.earlier.cpuMs);
      report.noDearer(
        'The same with `MEMORY_MB=0`, beside the earlier commit',
        'CPU ms',
        unkept,
        costs.earlier.cpuMs,
      );
    } else report.add('The real page with `MEMORY_MB=0`', '# CPU ms', [unkept]);

    const rate = Math.round(Math.min(...Object.values(costs).map((cost) => Number(cost?.perSecond))) / 2);
    const bars: Record<string, number> = {};
    for (const [name, label] of Object.entries(LABELS)) {
      const [contender, cost] = [contenders[name], costs[name]];
      if (!contender || !cost) continue;
      const times = latencies(await atRate(contender.operation, rate, size.seconds));
      report.add(`${label}: peak, and latency at ${rate} a second`, '# a second; p50 # ms, p95 # ms', [
        cost.perSecond,
        percentile(times, 0.5),
        percentile(times, 0.95),
      ]);
      if (name !== 'earlier') bars[label] = cost.cpuMs;
    }
    report.chart('feed-cpu.svg', 'CPU ms for the real page, stores included (less is better)', bars);
  });
  await forgetful.stop();
}
