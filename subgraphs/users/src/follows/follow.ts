import { defineRateLimit, Refusal, write } from '@fanline/platform';
import type { Context, Transaction } from '@fanline/platform';
import { readAccounts, type Account } from '../accounts/account.ts';
import { noAccount } from '../accounts/caller.ts';
import { noSuchAccount } from '../accounts/find.ts';
import { holdPrivacy } from '../accounts/privacy-lock.ts';
import {
  applyChange,
  changeRelationship,
  followingNow,
  NOT_FOLLOWING,
  type Change,
} from '../relationships/change.ts';
import { lockRelationships } from '../relationships/lock.ts';
import type { Parties } from '../relationships/parties.ts';
import { findRelationship, loadRelationship } from '../relationships/relationship.ts';
import { isBlockedEitherWay, type Standing } from '../visibility/rules.ts';
import { FOLLOWING, NONE, REQUESTED } from '../visibility/states.ts';

const refollows = defineRateLimit('follows of one account', 3600, (config) => config.REFOLLOWS_PER_HOUR);
const followsPerMinute = defineRateLimit('follows in a minute', 60, (config) => config.FOLLOWS_PER_MINUTE);
const followsPerDay = defineRateLimit('follows in a day', 86_400, (config) => config.FOLLOWS_PER_DAY);

/** Null if the follow or the request is there already. */
function decideFollow(relationship: Standing, target: Account): Change | null {
  if (isBlockedEitherWay(relationship))
    throw new Refusal('FORBIDDEN', 'A block stands between the two accounts');
  if (relationship.state === FOLLOWING) return null;
  if (!target.isPrivate) return followingNow();
  return relationship.state === REQUESTED
    ? null
    : { state: REQUESTED, since: new Date(), askedAtOpening: target.openings };
}

/** Either account may have changed since the request loaded it. The target that this returns cannot go private any more. */
async function readTargetAgain(tx: Transaction, { me, user }: Parties): Promise<Account> {
  await holdPrivacy(tx, user.id);
  const live = (await tx.query(readAccounts, [me.id, user.id])).filter(({ deleted }) => !deleted);
  if (!live.some(({ id }) => id === me.id)) throw noAccount();
  const target = live.find(({ id }) => id === user.id);
  if (!target) throw noSuchAccount();
  return target;
}

export async function follow(context: Context, parties: Parties): Promise<void> {
  const { platform } = context;
  const { me, user } = parties;
  // A repeat changes nothing, so it is not counted against a limit.
  if (!decideFollow(await loadRelationship(context, me.id, user.id), user)) return;
  await followsPerMinute(context, String(me.id));
  await followsPerDay(context, String(me.id));

  await write(platform, async (tx, emit) => {
    const counts = await lockRelationships(tx, me.id);
    const target = await readTargetAgain(tx, parties);
    const relationship = await findRelationship(tx, me.id, user.id);
    const change = decideFollow(relationship, target);
    if (!change) return;
    const most = platform.config.MAX_FOLLOWING;
    if (relationship.state === NONE && counts.following + counts.requested >= most) {
      throw new Refusal(
        'LIMIT_EXCEEDED',
        `An account may follow at most ${most} accounts, requests included`,
      );
    }
    // Counted under the lock, so that simultaneous repeats of one follow count once.
    if (relationship.version > 0) await refollows(context, `${me.id}:${user.id}`);
    await applyChange(tx, emit, relationship, change);
  });
}

export const unfollow = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeRelationship(platform, me.id, user.id, () => NOT_FOLLOWING);

export const removeFollower = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeRelationship(platform, user.id, me.id, () => NOT_FOLLOWING);

export const acceptFollowRequest = ({ platform }: Context, { me, user }: Parties): Promise<void> =>
  changeRelationship(platform, user.id, me.id, ({ state }) => {
    if (state === NONE) throw new Refusal('NOT_FOUND', 'That account has not asked to follow');
    return state === REQUESTED ? followingNow() : {};
  });
