// An account's `feedMarker` is the newest cursor that it has marked.
import { expect } from 'vitest';
import { newestFirst } from './lists.ts';
import { placeIn } from './stored-model.ts';

const newerOf = (a, b) =>
  !b || (a && newestFirst({ place: placeIn(a) }, { place: placeIn(b) }) < 0) ? a : b;

/** Any client of the account may be marking at the same time. */
export async function markFeedRead(me, upTo) {
  await me.client.ask('mutation ($upTo: String!) { markFeedRead(upTo: $upTo) { feedMarker } }', { upTo });
  me.feedMarker = newerOf(upTo, me.feedMarker);
}

/** In a race, a mark may have been stored before its repeat was refused. So the marker `mayBeNewer` there. */
export async function compareFeedMarker({ attempt }, me, { mayBeNewer = false } = {}) {
  const { feedMarker } = await attempt(() => me.client.ask('{ feedMarker }'));
  expect(feedMarker, 'the feed marker').toBe(newerOf(mayBeNewer ? feedMarker : null, me.feedMarker));
}
