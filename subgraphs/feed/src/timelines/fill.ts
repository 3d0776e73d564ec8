import { defineRead, upToDate, type Platform, type Subscriber } from '@fanline/platform';
import {
  BOTTOM,
  newestKeysOnShards,
  newestKeysSql,
  TOP,
  WANTED_TYPES,
  wantedValues,
  WHOLE_FEED,
} from '@fanline/posts';
import { followedIds, followIndexed, FOLLOWING, REQUESTED } from '@fanline/users';
import { timelineMetrics } from './metrics.ts';
import { readStamp } from './stamp.ts';
import {
  claimTimeline,
  dropTimelines,
  entryNumber,
  finishTimeline,
  pack,
  PACKED,
  type Fill,
} from './timeline.ts';

// A fill takes a few pages; pushes then grow the timeline to its cap.
const FILL_ENTRIES = 128;

const FOLLOWED = `SELECT other_id AS author_id FROM relationships WHERE user_id = :readerId AND state = ${FOLLOWING}`;

const readEntries = defineRead<{ entries: Buffer }>({
  name: 'read-fill',
  types: { readerId: 'bigint', ...WANTED_TYPES },
  text: `SELECT ${PACKED} AS entries FROM (${newestKeysSql(FOLLOWED)}) AS newest`,
  mostCalls: 1,
});

/** Takes the posts of muted and suspended authors too, since a mute or a suspension can end with no event. */
export async function readFill(platform: Platform, readerId: bigint): Promise<Fill> {
  const limit = Math.min(FILL_ENTRIES, platform.config.TIMELINE_CAP);
  const wanted = { range: { before: TOP, oldest: BOTTOM }, limit, filter: WHOLE_FEED };
  if (platform.db.isPlain) {
    const [row] = await readEntries(platform.db, wantedValues(wanted, { readerId }));
    const entries = row?.entries ?? pack([]);
    return { entries, floor: entryNumber(entries, limit - 1) ?? BOTTOM };
  }
  const { keys, floor } = await newestKeysOnShards(platform, await followedIds(platform, readerId), wanted);
  return { entries: pack(keys), floor };
}

/**
 * Claims the timeline first and reads Postgres afterwards. A post that the read misses is pushed into the claim, and
 * a follow that it misses changes the stamp. False if another request is filling it, or the claim was lost.
 */
export async function fillTimeline(platform: Platform, readerId: bigint): Promise<boolean> {
  const token = await claimTimeline(platform, readerId, await readStamp(platform, readerId));
  if (token === null) return false;
  // The query's own replica may lack a post that was pushed just before the claim.
  const fill = await readFill(await upToDate(platform), readerId);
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
