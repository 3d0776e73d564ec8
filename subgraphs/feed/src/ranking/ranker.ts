// The operator's RANKER module, and what holds for both of its functions.
import {
  importModuleOf,
  oncePer,
  UsageError,
  type Context,
  type Platform,
  type Runtime,
} from '@fanline/platform';
import { Counter } from 'prom-client';

const DEADLINE_MS = 50;

/** Nothing that it returns is trusted. Where it lacks a function, the built-in one serves. */
export interface Ranker {
  rank?(posts: object[], reader: object): unknown;
  score?(candidates: object[], reader: object): unknown;
}

export const loadRanker = oncePer(async ({ config }: Runtime): Promise<Ranker> => {
  if (!config.RANKER) return {};
  const loaded = (await importModuleOf('RANKER', config.RANKER)) as Ranker & { default?: Ranker };
  const find = (name: keyof Ranker): Ranker[typeof name] => {
    const holder = [loaded.default, loaded].find((it) => typeof it?.[name] === 'function');
    return holder?.[name]?.bind(holder);
  };
  const ranker = { rank: find('rank'), score: find('score') };
  if (!ranker.rank && !ranker.score)
    throw new UsageError('RANKER: the default export needs a rank function or a score function');
  return ranker;
});

/** Throws if the answer is late, even from a function that has held the process for that long. */
export async function inTime(call: () => unknown): Promise<unknown> {
  const late = new Error(`The ranker took over ${DEADLINE_MS} ms`);
  const startedAt = performance.now();
  let timer: NodeJS.Timeout | undefined;
  const deadline = new Promise((_resolve, reject) => (timer = setTimeout(() => reject(late), DEADLINE_MS)));
  const answer = await Promise.race([Promise.resolve().then(call), deadline]).finally(() =>
    clearTimeout(timer),
  );
  if (performance.now() - startedAt > DEADLINE_MS) throw late;
  return answer;
}

export const rankerFailures = oncePer(
  ({ metrics }: Platform) =>
    new Counter({
      name: 'fanline_ranker_failures_total',
      help: 'RANKED pages that were served newest first, and For you rankings that fell back to the built-in score.',
      registers: [metrics],
    }),
);

export function reportFailure(context: Context, err: unknown, message: string): void {
  rankerFailures(context.platform).inc();
  context.log.warn({ err }, message);
}
