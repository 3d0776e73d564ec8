import { emitAlone, requireNoImport, type Handler } from '@fanline/platform';
import { loadAccount, type Account } from '../accounts/account.ts';
import { wentPublic, type Sweep } from '../events.ts';
import { REQUESTED, type Edge } from './edge.ts';
import { sweepFollowers } from './sweep.ts';
import { followingNow, type Change } from './transition.ts';

/**
 * A request is accepted if its target has gone public since it was made. Counting openings, rather than looking
 * at privacy now, gives the same result however late this runs and whatever the clocks say.
 */
export const acceptIfOpened =
  (target: Account) =>
  (edge: Edge): Change =>
    edge.state === REQUESTED && target.openings > (edge.askedAtOpening ?? 0) ? followingNow() : {};

export const acceptPendingRequests: Handler<Sweep> = {
  kind: wentPublic,
  async handle(platform, events) {
    await requireNoImport(platform);
    for (const { userId, data } of events) {
      const target = await loadAccount.fresh(platform, userId);
      if (!target) continue;
      const isRequest = (state: number): boolean => state === REQUESTED;
      const last = await sweepFollowers(
        platform,
        userId,
        BigInt(data.after),
        isRequest,
        acceptIfOpened(target),
      );
      if (last !== null) await emitAlone(platform, wentPublic, userId, { after: String(last) });
    }
  },
};
