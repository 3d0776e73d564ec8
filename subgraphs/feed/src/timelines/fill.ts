// When Redis has been emptied, every read starts with a fill. So a usual fill waits in no queue, and all its calls to the stores
// are shared with the other requests of the same turn.
import { backgroundContext, FREE_PROBES, longRead, queryContext, WORK } from '@fanline/platform';
import type { Context, Platform, Subscriber } from '@fanline/platform';
import { BOTTOM, newestKeys, TOP, WHOLE_FEED } from '@fanline/posts';
import {
  fewFollowedIds,
  followedIds,
  followIndexed,
  loadAccount,
  REQUESTED,
  roughFollowingCount,
} from '@fanline/users';
import { timelineMetrics } from './metrics.ts';
import { loadStamp, readStamp } from './stamp.ts';
import { claimTimeline, dropTimelines, finishTimeline, type Fill, type Window } from './timeline.ts';

// A fill takes a few pages; pushes then grow the timeline to its cap.
const FILL_ENTRIES = 64;

/** Takes the posts of muted and suspended authors too, since a mute or a suspension can end with no event. */
export async function readFill(platform: Platform, readerId: bigint, readIds = followedIds): Promise<Fill> {
  const limit = Math.min(FILL_ENTRIES, platform.config.TIMELINE_CAP);
  const wanted = { range: { before: TOP, oldest: BOTTOM }, limit, filter: WHOLE_FEED };
  // A query of its own, since the caller's replica or memory may lack a post that was pushed just before the claim.
  const context = await queryContext(backgroundContext(platform, 'fill'), platform);
  // Asking for any shared row makes the memory catch up in the same round trip.
  const [authorIds] = await Promise.all([
    readIds(context.platform, readerId),
    loadAccount(context, readerId),
  ]);
  const { candidates, next } = await newestKeys(context, authorIds, wanted);
  return { entries: candidates, floor: next ?? BOTTOM };
}

/**
 * Claims the timeline first and reads Postgres afterwards. A post that the read misses is pushed into the claim, and
 * a follow that it misses changes the stamp. Null if another request is filling it, or the claim was lost.
 */
async function fill(
  platform: Platform,
  readerId: bigint,
  stamp: bigint,
  readIds = followedIds,
): Promise<Window | null> {
  const token = await claimTimeline(platform, readerId, stamp);
  if (token === null) return null;
  const filled = await readFill(platform, readerId, readIds);
  const finished = await finishTimeline(platform, readerId, token, filled);
  timelineMetrics(platform).fills.inc({ result: finished ? 'finished' : 'lost' });
  return finished ? { stamp, ...filled } : null;
}

export const fillTimeline = async (platform: Platform, readerId: bigint): Promise<Window | null> =>
  fill(platform, readerId, await readStamp(platform, readerId));

/** Fills the timeline at the caller's cost, and gives all that it has read. */
export async function fillForRead(context: Context, readerId: bigint): Promise<Window | null> {
  const { platform, budget } = context;
  const [stamp, follows] = await Promise.all([
    loadStamp(context, readerId),
    roughFollowingCount(platform, readerId),
  ]);
  return follows > FREE_PROBES
    ? longRead(context, follows, () => fill(platform, readerId, stamp))
    : budget.meter.step(WORK.batch + follows * WORK.probe, () =>
        fill(platform, readerId, stamp, fewFollowedIds),
      );
}

/**
 * Fan-out reaches a new follower only once the index has the follow. A timeline that was filled before that may lack
 * posts from the time between, so it is dropped, and the next read fills it again.
 */
export const dropOnFollow: Subscriber<{ follower: string; state?: number }> = {
  name: 'drop-timeline',
  kinds: [followIndexed],
  handle: (platform, events) =>
    dropTimelines(platform, [
      ...new Set(events.flatMap(({ data }) => (data.state === REQUESTED ? [] : data.follower))),
    ]),
};
