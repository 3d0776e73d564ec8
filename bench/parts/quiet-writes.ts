// On a quiet server a write shares no batch, and wakes each process that it needs.
import { readFileSync } from 'node:fs';
import { pause } from '@fanline/platform';
import { onEachSide } from '../compare.ts';
import { exactCpuMs } from '../cpu.ts';
import { atRate, keepBusy, latencies, percentile, send } from '../load.ts';
import { CREATE_POST, followMutation, sidesOf, type Scene, type Side } from '../scene.ts';
import type { Contender } from '../turns.ts';

const PER_SECOND = 2;
/** A whole number of the periods of what an idle server does most often. */
const STRETCH_SECONDS = 4;
const WRITES = PER_SECOND * STRETCH_SECONDS;
const REACT = 'mutation ($id: ID!) { react(postId: $id) { post { id } } }';

type Meter = (work: () => Promise<unknown>) => Promise<number>;

/** Each operation is new: the less popular half of the accounts posts, follows a stranger, or reacts to a post that has no reaction. */
async function writesOf({ site, fanline, tokens }: Side): Promise<Record<string, Contender>> {
  const half = tokens.length / 2;
  const strangers = await site.sql<{ rank: number; id: bigint }>(`SELECT fan.subject::int AS rank, star.id
    FROM users fan, generate_series(1, 3) AS step, users star
    WHERE fan.subject::int BETWEEN ${half} AND ${tokens.length - 1} AND star.subject = (fan.subject::int - step)::text
      AND NOT EXISTS (SELECT FROM relationships WHERE user_id = fan.id AND other_id = star.id) ORDER BY step, 1`);
  const posts = await site.sql<{ id: string }>(`SELECT 'p' || id || '_' || author_id AS id FROM posts
    WHERE reply_to_id IS NULL AND repost_id IS NULL AND NOT EXISTS (SELECT FROM markers WHERE post_id = id) ORDER BY posts.id LIMIT 1000`);
  const contenderOf = (requestOf: (turn: number) => [rank: number, body: string]): Contender => {
    let turn = 0;
    const operation = (): Promise<string> => {
      const [rank, body] = requestOf(turn++);
      return send(fanline.port, String(tokens[rank]), body);
    };
    return { pids: fanline.pids, operation, settle: () => site.drain() };
  };
  return {
    post: contenderOf((turn) => [half + (turn % half), CREATE_POST]),
    follow: contenderOf((turn) => [Number(strangers[turn]?.rank), followMutation(strangers[turn]?.id ?? 0n)]),
    reaction: contenderOf((turn) => [
      half + (turn % half),
      JSON.stringify({ query: REACT, variables: posts[turn] }),
    ]),
  };
}

/** Both sides share the stores, so every stretch counts the processes of both. */
const cpuMeter =
  (scene: Scene): Meter =>
  async (work) => {
    const pids = [...new Set(sidesOf(scene).flatMap(({ fanline }) => fanline.pids))];
    const before = exactCpuMs(pids);
    await work();
    return exactCpuMs(pids) - before;
  };

/** Counts what Postgres itself logs, so BEGIN, COMMIT and each lock count too. */
const statementMeter =
  ({ rig }: Scene): Meter =>
  async (work) => {
    const count = (): number =>
      readFileSync(`${rig.postgres.spec.folder}.log`, 'latin1').split(/ LOG: +(?:execute |statement:)/)
        .length;
    const before = count();
    await work();
    return count() - before;
  };

async function logStatements({ site }: Scene, which: 'all' | 'none'): Promise<void> {
  await site.sql(`ALTER SYSTEM SET log_statement = '${which}'`);
  await site.sql('SELECT pg_reload_conf()');
}

/** For each contender, what one write adds to an idle stretch. The medians leave out a stretch that has a full garbage collection. */
async function aboveIdle(
  meter: Meter,
  contenders: Contender[],
  rounds: number,
): Promise<Map<Contender, number>> {
  const stretches = new Map([null, ...contenders].map((contender) => [contender, [] as number[]]));
  for (let round = 0; round < rounds; round++)
    for (const [contender, costs] of stretches) {
      const write = async (): Promise<unknown> =>
        contender && latencies(await atRate(contender.operation, PER_SECOND, STRETCH_SECONDS));
      costs.push(await meter(() => Promise.all([write(), pause(STRETCH_SECONDS * 1000)])));
      await contender?.settle?.();
    }
  const medianOf = (contender: Contender | null): number => percentile(stretches.get(contender) ?? [], 0.5);
  return new Map(contenders.map((contender) => [contender, (medianOf(contender) - medianOf(null)) / WRITES]));
}

export async function quietWrites(scene: Scene): Promise<void> {
  const { report, size } = scene;
  const sides = await onEachSide(scene, writesOf);
  const contenders = [...Object.values(sides.ours), ...Object.values(sides.earlier ?? {})];
  for (const contender of contenders) {
    const alone = (turn: number): Promise<unknown> =>
      contender.operation(turn).then(() => contender.settle?.());
    await keepBusy(alone, (turn) => turn < size.samples, 1);
  }
  const cpu = await aboveIdle(cpuMeter(scene), contenders, 2 * size.seconds - 1);
  await logStatements(scene, 'all');
  const statements = await aboveIdle(statementMeter(scene), contenders, 1).finally(() =>
    logStatements(scene, 'none'),
  );
  for (const [name, ours] of Object.entries(sides.ours))
    for (const [unit, costs] of Object.entries({ statements, 'CPU ms': cpu })) {
      const work = `A ${name} with its background work at ${PER_SECOND} a second, above idle`;
      const [cost, earlier] = [Number(costs.get(ours)), sides.earlier?.[name]];
      if (earlier)
        report.ahead(`${work}, beside the earlier commit`, unit, cost, Number(costs.get(earlier)), 2);
      else report.add(work, `# ${unit}`, [cost]);
    }
}
