// The trends are the same for all readers, so each process keeps one list. A reader's muted words are then taken out of it.
import { oncePer, pageSize, type Context, type PageArgs, type Platform } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import { loadMutedWords } from '../muted-words/rule.ts';
import { MOST_USES, readUsage } from './usage.ts';

const LEAST_ACCOUNTS = 5;
const MOST_TRENDS = 200;
/** A list is kept for longer the more it took to read. */
const KEPT_MS = { least: 1000, most: 60_000 };

interface Trend {
  name: string;
  accountCount: number;
}

/**
 * Mastodon's score, or 0 unless the tag is rising. "Usual" is the earlier days' mean, or yesterday's number if that is higher,
 * so that a steady tag does not trend for all of an app's first week.
 */
function scoreOf([now = 0, ...earlier]: number[]): number {
  const usual = Math.max(1, earlier[0] ?? 0, earlier.reduce((sum, count) => sum + count, 0) / earlier.length);
  return now >= LEAST_ACCOUNTS && now > usual ? (now - usual) ** 2 / usual : 0;
}

async function readTrends(platform: Platform): Promise<{ trends: Trend[]; keptMs: number }> {
  const { uses, tags } = await readUsage(platform, LEAST_ACCOUNTS);
  const trends = tags
    .map(({ name, accountsByDay }) => ({
      name,
      accountCount: accountsByDay[0] ?? 0,
      score: scoreOf(accountsByDay),
    }))
    .filter(({ name, score }) => score > 0 && !platform.config.TAGS_THAT_NEVER_TREND.includes(name))
    .toSorted((a, b) => b.score - a.score || (a.name < b.name ? -1 : 1))
    .slice(0, MOST_TRENDS);
  return { trends, keptMs: Math.max(KEPT_MS.least, Math.round((KEPT_MS.most * uses) / MOST_USES)) };
}

interface Kept {
  trends: Trend[];
  /** On the clock of `performance.now`. */
  renewAt: number;
  endsAt: number;
  reading?: Promise<Trend[]>;
}

const keptBy = oncePer((_platform: Platform): Kept => ({ trends: [], renewAt: 0, endsAt: 0 }));

/** A list is renewed shortly before it ends, so that a busy app's readers do not wait. */
async function currentTrends(platform: Platform): Promise<Trend[]> {
  const kept = keptBy(platform);
  if (performance.now() < kept.renewAt) return kept.trends;
  kept.reading ??= readTrends(platform)
    .then(({ trends, keptMs }) => {
      const now = performance.now();
      Object.assign(kept, { trends, renewAt: now + 0.8 * keptMs, endsAt: now + keptMs });
      return trends;
    })
    .finally(() => (kept.reading = undefined));
  // A failure is met again by the first reader who must wait.
  kept.reading.catch(() => {});
  return performance.now() < kept.endsAt ? kept.trends : kept.reading;
}

/** A post that has only the tag. Readers share it, and with it the work of finding its words. */
const asPost = oncePer(({ name }: Trend) => ({
  text: `#${name}`,
  mediaIds: [],
  attachments: null,
  poll: null,
}));

export async function listTrends(context: Context, args: PageArgs): Promise<Trend[]> {
  const size = pageSize(args, 10);
  const { id } = await viewerOf(context);
  const [trends, isMuted] = await Promise.all([
    currentTrends(context.platform),
    id === null ? null : loadMutedWords(context, id),
  ]);
  return trends.filter((trend) => !isMuted?.(asPost(trend))).slice(0, size);
}
