// What a threshold costs: pushing is paid for each follower on every post, pulling for each author on every read.
import { backgroundContext, withConnection, type Platform } from '@fanline/platform';
import { BOTTOM, newestKeys, TOP, WHOLE_FEED } from '@fanline/posts';
import { readRelationship, someFollowerIds } from '@fanline/users';
import { claimTimeline, dropTimelines, pushToTimelines } from './timeline.ts';

const THRESHOLDS = [100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000];
const SCRATCH_TIMELINES = 1000;
const ROUNDS = 15;

/** All the accounts that have the same number of followers. */
export interface Authors {
  followers: number;
  accounts: number;
  posts: number;
  example: bigint;
}

export interface Costs {
  pushMicros: number;
  pullMicros: number;
}

/** Largest first, or none if nobody has a follower. Reads every count, so it has a connection with no time limit. */
export async function readAuthors({ config }: Platform): Promise<Authors[]> {
  const { rows } = await withConnection(config, (client) =>
    client.query<Authors>(`SELECT coalesce(followers, 0)::int AS followers, count(*)::int AS accounts,
        coalesce(sum(post_counts.count), 0)::float8 AS posts, min(id) AS example
      FROM users LEFT JOIN (SELECT user_id, sum(count) AS followers FROM follower_counts GROUP BY 1) counted ON counted.user_id = id
        LEFT JOIN post_counts ON post_counts.user_id = id WHERE NOT deleted GROUP BY 1 ORDER BY 1 DESC`),
  );
  return rows[0]?.followers ? rows : [];
}

async function medianMicros(work: (round: number) => Promise<unknown>): Promise<number> {
  const times: number[] = [];
  for (let round = 1; round <= ROUNDS; round++) {
    const startedAt = performance.now();
    await work(round);
    times.push((performance.now() - startedAt) * 1000);
  }
  return times.toSorted((a, b) => a - b)[ROUNDS >> 1] ?? 0;
}

/** Pushes go to scratch timelines, whose ids are from 1970 and so are no account's. */
export async function measureCosts(platform: Platform, authors: Authors[]): Promise<Costs> {
  const scratch = Array.from({ length: SCRATCH_TIMELINES }, (_, index) => String(index + 1));
  for (const id of scratch) await claimTimeline(platform, BigInt(id), 0n);
  const write = await medianMicros((round) =>
    pushToTimelines(platform, scratch, { id: BigInt(round), authorId: 1n }),
  );
  await dropTimelines(platform, scratch);

  const { example, followers } = authors[0] ?? { example: 0n, followers: 1 };
  const listed = Math.min(followers, 10_000);
  const list = await medianMicros(() => someFollowerIds(platform, example, listed));
  const ids = authors.slice(0, 200).map((group) => group.example);
  const probe = await medianMicros(async () => {
    await Promise.all(ids.map((id) => readRelationship(platform, example, id)));
    await newestKeys(backgroundContext(platform, 'tune'), ids, {
      range: { before: TOP, oldest: BOTTOM },
      limit: 1,
      filter: WHOLE_FEED,
    });
  });
  return { pushMicros: write / SCRATCH_TIMELINES + list / listed, pullMicros: probe / ids.length };
}

export interface Plan {
  threshold: number;
  pulled: number;
  push: number;
  pull: number;
  largestMs: number;
}

const sum = (groups: Authors[], value: (group: Authors) => number): number =>
  groups.reduce((total, group) => total + value(group), 0);

/** An upper estimate on both sides: every follower has a timeline, and every pulled author has a recent post. */
export function planThresholds(
  authors: Authors[],
  costs: Costs,
  readsPerPost: number,
  current: number,
): { plans: Plan[]; best: number } {
  const accounts = sum(authors, (group) => group.accounts);
  // With no posts yet, every account is taken to post equally often.
  const weight =
    sum(authors, (group) => group.posts) > 0
      ? (group: Authors) => group.posts
      : (group: Authors) => group.accounts;
  const plans = [...new Set([...THRESHOLDS, current])]
    .toSorted((a, b) => a - b)
    .map((threshold) => {
      const pushed = authors.filter((group) => group.followers < threshold);
      const pulled = authors.filter((group) => group.followers >= threshold);
      return {
        threshold,
        pulled: sum(pulled, (group) => group.accounts),
        push:
          (sum(pushed, (group) => weight(group) * group.followers) / sum(authors, weight)) * costs.pushMicros,
        pull:
          (sum(pulled, (group) => group.accounts * group.followers) / accounts) *
          readsPerPost *
          costs.pullMicros,
        largestMs: ((pushed[0]?.followers ?? 0) * costs.pushMicros) / 1000,
      };
    });
  const quick = plans.filter((plan) => plan.largestMs < 1000);
  const least = Math.min(...quick.map((plan) => plan.push + plan.pull));
  return { plans, best: quick.find((plan) => plan.push + plan.pull <= 1.1 * least)?.threshold ?? current };
}
