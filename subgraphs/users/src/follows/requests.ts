import { defineSweep, sweepActors, type Platform, type Subscriber } from '@fanline/platform';
import { loadAccount, type Account } from '../accounts/account.ts';
import { accountOpened } from '../accounts/events.ts';
import { changeRelationship, followingNow } from '../relationships/change.ts';
import { eraseRelationship } from '../relationships/erase.ts';
import { followIndexed } from '../relationships/events.ts';
import { FOLLOWERS } from '../relationships/followers.ts';
import { REQUESTED } from '../visibility/states.ts';

/**
 * Accepts a request if its target has gone public since it was made. Counting openings, rather than looking at
 * privacy now, gives the same result however late this runs and whatever the clocks say.
 */
const acceptIfOpened = (platform: Platform, followerId: bigint, target: Account): Promise<void> =>
  changeRelationship(platform, followerId, target.id, ({ state, askedAtOpening }) =>
    state === REQUESTED && target.openings > (askedAtOpening ?? 0) ? followingNow() : {},
  );

export const acceptRequests = defineSweep('accept-requests', accountOpened, [
  {
    name: 'requests',
    async run(platform, { userId }, after) {
      const target = await loadAccount.fresh(platform, userId);
      if (!target) return null;
      return sweepActors(
        FOLLOWERS,
        platform,
        { target: String(userId), after, state: REQUESTED },
        ({ actor }) => acceptIfOpened(platform, BigInt(actor), target),
      );
    },
  },
]);

/**
 * A sweep misses a follow that the index takes after the sweep has passed. So each follow is compared with its target
 * once it is indexed: either this subscriber sees the deletion or the opening, or the sweep that they start
 * sees the index row.
 */
export const catchUpWithTarget: Subscriber<{ follower: string; state?: number }> = {
  name: 'catch-up-with-target',
  kinds: [followIndexed],
  async handle(platform, events) {
    const targets = await Promise.all(events.map(({ userId }) => loadAccount.fresh(platform, userId)));
    for (const [index, { data }] of events.entries()) {
      const target = targets[index];
      if (target?.deleted) await eraseRelationship(platform, BigInt(data.follower), target.id);
      else if (target?.openings && data.state === REQUESTED)
        await acceptIfOpened(platform, BigInt(data.follower), target);
    }
  },
};
