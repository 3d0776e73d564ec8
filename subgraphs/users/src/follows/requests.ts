import { defineSweep, forEvent, sweepActors, type Platform, type Subscriber } from '@fanline/platform';
import { loadAccount } from '../accounts/account.ts';
import { accountOpened } from '../accounts/events.ts';
import { readOpenings } from '../accounts/openings.ts';
import { changeRelationship, followingNow } from '../relationships/change.ts';
import { eraseRelationship } from '../relationships/erase.ts';
import { followIndexed, type IndexedFollow } from '../relationships/events.ts';
import { FOLLOWERS } from '../relationships/followers.ts';
import { REQUESTED } from '../visibility/states.ts';

/**
 * Accepts a request if its target has gone public since it was made. Counting openings, rather than looking at
 * privacy now, gives the same result however late this runs and whatever the clocks say.
 */
const acceptIfOpened = (
  platform: Platform,
  followerId: bigint,
  targetId: bigint,
  openings: number,
): Promise<void> =>
  changeRelationship(platform, followerId, targetId, ({ state, askedAtOpening }) =>
    state === REQUESTED && openings > (askedAtOpening ?? 0) ? followingNow() : {},
  );

export const acceptRequests = defineSweep('accept-requests', accountOpened, [
  {
    name: 'requests',
    async run(platform, { userId }, after) {
      const openings = await readOpenings(platform, userId);
      return sweepActors(
        FOLLOWERS,
        platform,
        { target: String(userId), after, state: REQUESTED },
        ({ actor }) => acceptIfOpened(platform, BigInt(actor), userId, openings),
      );
    },
  },
]);

/**
 * A sweep misses a follow that the index takes after the sweep has passed. So each follow is compared with its target
 * once it is indexed: either this subscriber sees the deletion or the opening, or the sweep that they start
 * sees the index row.
 */
export const catchUpWithTarget: Subscriber<IndexedFollow> = {
  name: 'catch-up-with-target',
  kinds: [followIndexed],
  async handle(platform, events) {
    const targets = await Promise.all(
      events.map(async ({ userId, data, traceparent }) => ({
        traceparent,
        userId,
        followerId: BigInt(data.follower),
        isDeleted: (await loadAccount.fresh(platform, userId))?.deleted,
        openings: data.state === REQUESTED ? await readOpenings(platform, userId) : 0,
      })),
    );
    for (const target of targets) {
      const { userId, followerId, isDeleted, openings } = target;
      if (isDeleted) await forEvent(platform, target, () => eraseRelationship(platform, followerId, userId));
      else if (openings > 0)
        await forEvent(platform, target, () => acceptIfOpened(platform, followerId, userId, openings));
    }
  },
};
