import { defineRateLimit, Refusal, write, type Context } from '@fanline/platform';
import type { Account } from '../accounts/account.ts';
import { requireNotDeleted } from '../accounts/viewer.ts';
import { isBlockedEitherWay } from '../visibility.ts';
import { FOLLOWING, loadEdge, NONE, REQUESTED, type Edge } from './edge.ts';
import type { Parties } from './parties.ts';
import {
  applyChange,
  changeEdge,
  ENDED,
  findEdge,
  followingNow,
  lockEdges,
  type Change,
} from './transition.ts';

const refollows = defineRateLimit('follows of one account', 3600, (config) => config.REFOLLOWS_PER_HOUR);
const followsPerMinute = defineRateLimit('follows in a minute', 60, (config) => config.FOLLOWS_PER_MINUTE);
const followsPerDay = defineRateLimit('follows in a day', 86_400, (config) => config.FOLLOWS_PER_DAY);

function decideFollow(edge: Edge, target: Account): Change | null {
  if (isBlockedEitherWay(edge)) throw new Refusal('FORBIDDEN', 'A block stands between the two accounts');
  if (edge.state === FOLLOWING) return null;
  if (!target.isPrivate) return followingNow();
  return edge.state === REQUESTED
    ? null
    : { state: REQUESTED, since: new Date(), askedAtOpening: target.openings };
}

export async function follow(context: Context, { me, user }: Parties): Promise<void> {
  const { platform } = context;
  // A repeat changes nothing, so it is not counted against a limit.
  if (!decideFollow(await loadEdge(context, me.id, user.id), user)) return;
  await followsPerMinute(platform, String(me.id));
  await followsPerDay(platform, String(me.id));

  await write(platform, async (tx, emit) => {
    const counts = await lockEdges(tx, me.id);
    await requireNotDeleted(tx, me.id);
    const edge = await findEdge(tx, me.id, user.id);
    const change = decideFollow(edge, user);
    if (!change) return;
    const most = platform.config.MAX_FOLLOWING;
    if (edge.state === NONE && counts.following + counts.requested >= most) {
      throw new Refusal(
        'LIMIT_EXCEEDED',
        `An account may follow at most ${most} accounts, requests included`,
      );
    }
    // Counted under the lock, so that simultaneous repeats of one follow count once.
    if (edge.version > 0) await refollows(platform, `${me.id}:${user.id}`);
    await applyChange(tx, emit, edge, change);
  });
}

export const unfollow = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeEdge(platform, me.id, user.id, () => ENDED);

export const removeFollower = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeEdge(platform, user.id, me.id, () => ENDED);

export const acceptFollowRequest = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeEdge(platform, user.id, me.id, (edge) => {
    if (edge.state === NONE) throw new Refusal('NOT_FOUND', 'That account has not asked to follow');
    return edge.state === REQUESTED ? followingNow() : {};
  });
