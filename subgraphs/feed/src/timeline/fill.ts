import type { Handler, Platform } from '@fanline/platform';
import { BOTTOM, narrow, newestKeys, TOP } from '@fanline/posts';
import { followedIds, followIndexed } from '@fanline/users';
import { feedMetrics } from '../metrics.ts';
import { readEpoch } from './epoch.ts';
import { claimTimeline, dropTimelines, finishTimeline, type Window } from './timeline.ts';

// A few pages; pushes grow the timeline to its cap.
const FILL_ENTRIES = 128;

/** Takes muted, suspended and pulled authors too: the first two can end with no event. */
export async function readFill(platform: Platform, readerId: bigint): Promise<Omit<Window, 'epoch'>> {
  const limit = Math.min(FILL_ENTRIES, platform.config.TIMELINE_CAP);
  const followed = await followedIds(platform, readerId);
  const { authorIds, range } = await narrow(platform, followed, { before: TOP, oldest: BOTTOM }, limit);
  const entries = await newestKeys(platform, authorIds, range, limit);
  return { entries, floor: entries[limit - 1] ?? range.oldest };
}

/**
 * Claims first and reads afterwards. A post that the read misses is pushed into the claim, and a follow that it
 * misses drops the claim.
 */
export async function fillTimeline(platform: Platform, readerId: bigint): Promise<boolean> {
  const token = await claimTimeline(platform, readerId, await readEpoch(platform));
  if (token === null) return false;
  const finished = await finishTimeline(platform, readerId, token, await readFill(platform, readerId));
  feedMetrics(platform).fills.inc({ result: finished ? 'finished' : 'lost' });
  return finished;
}

/** From now on fan-out reaches the follower; the next read refills the timeline with the account's older posts. */
export const backfill: Handler<{ follower: string }> = {
  kind: followIndexed,
  handle: (platform, events) =>
    dropTimelines(platform, [...new Set(events.map(({ data }) => data.follower))]),
};
