// A long read looks at many index rows, such as one for each of an account's follows. A few of those run at a time, so
// that they cannot take all connections or all of Postgres's cores from the short ones.
import pLimit from 'p-limit';
import { FairQueue } from '../limits/fair-queue.ts';
import { WORK } from '../limits/meter.ts';
import { oncePer } from '../process/once-per.ts';
import type { Platform } from '../platform.ts';
import { FREE_PROBES, MOST_PROBES_CHARGED } from './budget.ts';
import type { Context } from './context.ts';

/** The largest reads have a queue of their own, so that nobody with a usual number of follows waits behind them. */
const queuesOf = oncePer(({ config }: Platform) => {
  const queue = (shareOfPool: number): FairQueue<unknown> =>
    new FairQueue({
      name: 'long reads',
      all: Math.ceil(config.DATABASE_POOL_SIZE * shareOfPool),
      each: 1,
      waitingEach: 8,
      longestWaitMs: 1500,
    });
  return { usual: queue(1 / 3), largest: queue(1 / 6) };
});

/** The reads of one operation line up here first. Once one has been refused, so are the others, with no further wait. */
const lineOf = oncePer((_loaded: Context['loaded']) => ({
  oneAtATime: pLimit(1),
  refusal: undefined as unknown,
}));

/** Runs a read of about `probes` index rows in the caller's turn, or refuses it with UNAVAILABLE. It must not start another. */
export function longRead<Result>(
  context: Context,
  probes: number,
  read: () => Promise<Result>,
): Promise<Result> {
  const line = lineOf(context.loaded);
  const { meter } = context.budget;
  return line.oneAtATime(async () => {
    if (meter.mustRest) await meter.share?.rest();
    const refused = line.refusal ?? meter.stop();
    if (refused) throw refused;
    let release: () => void;
    try {
      release = await queuesOf(context.platform)[probes > FREE_PROBES ? 'largest' : 'usual'].take(
        meter.share ?? meter,
      );
    } catch (refusal) {
      throw (line.refusal = refusal);
    }
    try {
      const stopped = meter.stop();
      if (stopped) throw stopped;
      meter.charge(WORK.batch + Math.min(probes, MOST_PROBES_CHARGED) * WORK.probe);
      return await read();
    } finally {
      release();
    }
  });
}

/** For a read that may be short or long. Many short ones would fill the queue for connections, so the later ones count as long. */
export function sizedRead<Result>(
  context: Context,
  probes: number,
  read: () => Promise<Result>,
): Promise<Result> {
  if (!context.budget.takeShortRead(probes)) return longRead(context, probes, read);
  context.budget.meter.charge(probes * WORK.probe);
  return read();
}

/** For a list's read, which may be one of many under a page. Null if the operation's budget does not allow it. */
export async function probingRead<Result>(
  context: Context,
  probes: number,
  read: () => Promise<Result>,
): Promise<Result | null> {
  if (!context.budget.spendProbes('lists', probes)) return null;
  return sizedRead(context, probes, read);
}
