// A long read looks at many index rows, such as one for each of an account's follows. A few of those run at a time, so
// that they cannot take all connections or all of Postgres's cores from the short ones.
import pLimit from 'p-limit';
import { FairQueue } from '../fair-queue.ts';
import { oncePer } from '../once-per.ts';
import type { Platform } from '../platform.ts';
import { FREE_PROBES } from './budget.ts';
import type { Context } from './context.ts';

const LONGEST_WAIT_MS = 1500;

const longReadsOf = oncePer(
  ({ config }: Platform) =>
    new FairQueue<string | null>({
      all: Math.ceil(config.DATABASE_POOL_SIZE / 3),
      each: 1,
      longestWaitMs: LONGEST_WAIT_MS,
    }),
);

/** The aliases of one operation line up here first, so that they do not use up each other's time to wait. */
const oneAtATime = oncePer((_loaded: Context['loaded']) => pLimit(1));

/** Runs the read in the caller's turn, or refuses it with UNAVAILABLE. The read must not start another. */
export function longRead<Result>(context: Context, read: () => Promise<Result>): Promise<Result> {
  return oneAtATime(context.loaded)(async () => {
    const release = await longReadsOf(context.platform).take(context.caller.subject);
    return read().finally(release);
  });
}

/** For a list's read that looks at a known number of index rows. Null if the operation's budget does not allow it. */
export async function probingRead<Result>(
  context: Context,
  probes: number,
  read: () => Promise<Result>,
): Promise<Result | null> {
  if (!context.budget.spendProbes('lists', probes)) return null;
  return probes > FREE_PROBES ? longRead(context, read) : read();
}
