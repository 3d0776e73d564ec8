import { backgroundContext, queryContext, type Platform, type Subscriber } from '@fanline/platform';
import { BOTTOM, newestKeys, TOP, WHOLE_FEED } from '@fanline/posts';
import { followedIds, followIndexed, REQUESTED } from '@fanline/users';
import { timelineMetrics } from './metrics.ts';
import { readStamp } from './stamp.ts';
import { claimTimeline, dropTimelines, finishTimeline, pack, type Fill } from './timeline.ts';

// A fill takes a few pages; pushes then grow the timeline to its cap.
const FILL_ENTRIES = 128;

/** Takes the posts of muted and suspended authors too, since a mute or a suspension can end with no event. */
export async function readFill(platform: Platform, readerId: bigint): Promise<Fill> {
  const limit = Math.min(FILL_ENTRIES, platform.config.TIMELINE_CAP);
  const wanted = { range: { before: TOP, oldest: BOTTOM }, limit, filter: WHOLE_FEED };
  // A query of its own, since the caller's replica or memory may lack a post that was pushed just before the claim.
  const context = await queryContext(backgroundContext(platform, 'fill'), platform);
  const { candidates, next } = await newestKeys(
    context,
    await followedIds(context.platform, readerId),
    wanted,
  );
  return { entries: pack(candidates), floor: next ?? BOTTOM };
}

/**
 * Claims the timeline first and reads Postgres afterwards. A post that the read misses is pushed into the claim, and
 * a follow that it misses changes the stamp. False if another request is filling it, or the claim was lost.
 */
export async function fillTimeline(platform: Platform, readerId: bigint): Promise<boolean> {
  const token = await claimTimeline(platform, readerId, await readStamp(platform, readerId));
  if (token === null) return false;
  const fill = await readFill(platform, readerId);
  const finished = await finishTimeline(platform, readerId, token, fill);
  timelineMetrics(platform).fills.inc({ result: finished ? 'finished' : 'lost' });
  return finished;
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
