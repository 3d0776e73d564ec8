// How many of the follows that people went on to make were among their ten suggestions. The file is a CSV with a header and
// the columns follower, followee and period. Its past is imported so that it ends now, and the API is asked once for each reader.
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { DAY_MS } from '@fanline/platform';
import { seededRandom } from '../../cli/src/demo/random.ts';
import { cpuMs } from '../cpu.ts';
import { keepBusy, send } from '../load.ts';
import type { Scene } from '../scene.ts';
import type { Site } from '../site.ts';

const TOP = 10;
const PERIODS_AHEAD = 2;
const PERIOD_MS = 30 * DAY_MS;
const QUERY = JSON.stringify({
  query: `{ suggestions(first: ${TOP}) { edges { mutualCount node { subject } } } }`,
});

interface Follow {
  follower: string;
  followee: string;
  period: number;
  /** In periods. The file has no order within a period, so this is a random moment of it. */
  time: number;
}

/** One who followed somebody up to the cut, and somebody in the periods after it. */
interface Reader {
  subject: string;
  past: string[];
  next: string[];
}

function readFollows(path: string): Follow[] {
  const [bytes, random] = [readFileSync(path), seededRandom(1)];
  const lines = (path.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString().trim().split('\n');
  return lines.slice(1).map((line) => {
    const [follower = '', followee = '', period] = line.split(',');
    return { follower, followee, period: Number(period), time: Number(period) - random() };
  });
}

function readersAt(follows: Follow[], cut: number): Reader[] {
  const readers = new Map<string, Reader>();
  for (const { follower: subject, followee, period } of follows) {
    const reader = readers.get(subject) ?? { subject, past: [], next: [] };
    readers.set(subject, reader);
    if (period <= cut + PERIODS_AHEAD) reader[period <= cut ? 'past' : 'next'].push(followee);
  }
  return [...readers.values()].filter(({ past, next }) => past.length > 0 && next.length > 0);
}

/** The two simple orders of all accounts: by when each first appeared, and by its number of followers. */
function baselines(past: Follow[]): Record<'newest' | 'most popular', string[]> {
  const followers = new Map<string, number>();
  for (const { follower, followee } of past.toSorted((a, b) => a.time - b.time))
    followers.set(follower, followers.get(follower) ?? 0).set(followee, (followers.get(followee) ?? 0) + 1);
  return {
    newest: [...followers.keys()].toReversed(),
    'most popular': [...followers].toSorted((a, b) => b[1] - a[1]).map(([subject]) => subject),
  };
}

const topOf = (order: string[], { subject, past }: Reader): string[] => {
  const known = new Set([subject, ...past]);
  return order
    .slice(0, known.size + TOP)
    .filter((other) => !known.has(other))
    .slice(0, TOP);
};

/** Each reader's suggestions, and the CPU ms of a reader's first request and of the second. */
async function askAll(
  site: Site,
  past: Follow[],
  cut: number,
  readers: Reader[],
): Promise<{ tops: string[][]; costs: number[] }> {
  const now = Date.now();
  const follows = past.map(({ follower, followee, time }) => ({
    follower,
    followee,
    created_at: new Date(now - (cut - time) * PERIOD_MS).toISOString(),
  }));
  await site.import({ follows });
  const server = await site.fanline({ PUBLIC_SUBJECTS: 'on' });
  const tokens = await site.tokens(readers.map(({ subject }) => subject));
  const tops: string[][] = [];
  const askEach = async (): Promise<number> => {
    const before = cpuMs(server.pids);
    const ask = async (at: number): Promise<void> => {
      const answer = await send(server.port, String(tokens[at]), QUERY);
      tops[at] ??= Array.from(answer.matchAll(/"subject":"(.*?)"/g), ([, subject]) => String(subject));
    };
    await keepBusy(ask, (at) => at < readers.length, 2);
    return (cpuMs(server.pids) - before) / readers.length;
  };
  const costs = [await askEach(), await askEach()];
  await server.stop();
  return { tops, costs };
}

const mean = (values: number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length;

/** A share is the mean, over the readers of all cuts, of the part of a reader's next follows that was in their top. */
export async function suggestions(
  { rig, report }: Pick<Scene, 'rig' | 'report'>,
  path: string,
  earlier?: string,
): Promise<void> {
  const follows = readFollows(path);
  const last = follows.reduce((most, { period }) => Math.max(most, period), 0);
  const hitsOf: Record<string, { hits: number; of: number }[]> = {};
  const costsOf: Record<string, number[][]> = {};
  // The weights were chosen on the first half of the periods, so only the cuts after that are measured.
  for (let cut = Math.ceil(last / 2); cut <= last - PERIODS_AHEAD; cut++) {
    const [past, readers] = [follows.filter(({ period }) => period <= cut), readersAt(follows, cut)];
    const tally = (name: string, tops: string[][]): void => {
      const hits = readers.map(({ next }, at) => ({
        hits: next.filter((it) => tops[at]?.includes(it)).length,
        of: next.length,
      }));
      hitsOf[name] = [...(hitsOf[name] ?? []), ...hits];
      console.error(
        `After period ${cut}, ${name}: ${(100 * mean(hits.map((it) => it.hits / it.of))).toFixed(1)}%`,
      );
    };
    for (const [name, checkout] of Object.entries({ Fanline: undefined, ...(earlier && { earlier }) })) {
      const { tops, costs } = await askAll(
        await rig.site(`suggest_${name.toLowerCase()}_${cut}`, checkout),
        past,
        cut,
        readers,
      );
      tally(name, tops);
      (costsOf[name] ??= []).push(costs);
    }
    for (const [name, order] of Object.entries(baselines(past)))
      tally(
        name,
        readers.map((reader) => topOf(order, reader)),
      );
  }

  for (const [name, rows] of Object.entries(hitsOf)) {
    const share = 100 * mean(rows.map(({ hits, of }) => hits / of));
    const pooled = (100 * mean(rows.map(({ hits }) => hits))) / mean(rows.map(({ of }) => of));
    const target =
      name === 'Fanline' ? { words: 'at least 11% for a reader', isMet: share >= 11 } : undefined;
    const text = '#% for the mean reader of #, and #% of all their follows';
    report.add(
      `Next follows in the top ${TOP} suggestions: ${name}`,
      text,
      [share, rows.length, pooled],
      target,
    );
  }
  for (const [name, costs] of Object.entries(costsOf)) {
    const means = [0, 1].map((request) => mean(costs.map((ofCut) => Number(ofCut[request]))));
    report.add(`A page of suggestions: ${name}`, '# CPU ms for a first request, and # for the next', means);
  }
}
