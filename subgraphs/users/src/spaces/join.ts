import { defineRateLimit, Refusal, type Context } from '@fanline/platform';
import { requireWriter } from '../accounts/caller.ts';
import { canSeeSpace, type Membership, type Space } from '../visibility/spaces.ts';
import { BANNED, INVITED, JOINED, MEMBER, NO_ROLE, REQUESTED } from '../visibility/states.ts';
import { noSuchSpace, requireAccess } from './find.ts';
import { NO_MEMBERSHIP } from './membership.ts';
import { changeOwnMembership, isSame } from './save-membership.ts';
import { parseSpaceId } from './space.ts';

const joinsPerHour = defineRateLimit('joins in an hour', 3600, (config) => config.JOINS_PER_HOUR);

function afterJoining({ state, role }: Membership, { joining }: Space, inHomeFeed: boolean): Membership {
  if (state === BANNED) throw new Refusal('FORBIDDEN', 'The caller is banned from this space');
  if (state === JOINED) return { state, role, inHomeFeed };
  if (state === INVITED || joining === 'OPEN') return { state: JOINED, role: MEMBER, inHomeFeed };
  if (joining === 'INVITE') throw new Refusal('FORBIDDEN', 'This space can be joined only by invitation');
  return { state: REQUESTED, role: NO_ROLE, inHomeFeed };
}

export async function joinSpace(context: Context, publicId: string, inHomeFeed: boolean): Promise<bigint> {
  const { id: userId } = await requireWriter(context);
  const seen = await requireAccess(context, publicId);
  const [spaceId, wanted] = [seen.space.id, afterJoining(seen, seen.space, inHomeFeed)];
  if (isSame(seen, wanted)) return spaceId;
  // No limit may keep a member from taking a space out of their feed.
  if (seen.state !== JOINED || inHomeFeed) await joinsPerHour(context, String(userId));
  const viewer = { id: userId, isStaff: context.caller.isStaff };
  function decide(before: Membership, space: Space): Membership {
    if (space.deleted || !canSeeSpace(viewer, { space, ...before })) throw noSuchSpace();
    return afterJoining(before, space, inHomeFeed);
  }
  await changeOwnMembership(context.platform, { userId, spaceId }, decide, { by: String(userId) });
  return spaceId;
}

/** It answers alike whether or not there is such a space, since the caller may not be allowed to know. */
export async function leaveSpace(context: Context, publicId: string): Promise<bigint> {
  const { id: userId } = await requireWriter(context);
  const spaceId = parseSpaceId(publicId);
  if (spaceId === null) throw noSuchSpace();
  const decide = (before: Membership): Membership => (before.state === BANNED ? before : NO_MEMBERSHIP);
  await changeOwnMembership(context.platform, { userId, spaceId }, decide, { by: String(userId) });
  return spaceId;
}
