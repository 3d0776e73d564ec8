// What a moderator does to another account's membership.
import { badInput, defineRateLimit, Refusal, type Context, type MembershipRow } from '@fanline/platform';
import { loadAccount, parseUserId } from '../accounts/account.ts';
import { viewerOf } from '../accounts/caller.ts';
import { noSuchAccount } from '../accounts/find.ts';
import { findRelationship } from '../relationships/relationship.ts';
import { canSeeProfile, isBlockedEitherWay } from '../visibility/rules.ts';
import type { Membership } from '../visibility/spaces.ts';
import {
  INVITED,
  JOINED,
  MEMBER,
  MEMBERSHIP_STATES,
  MODERATOR,
  NO_ROLE,
  OWNER,
  REQUESTED,
  ROLES,
} from '../visibility/states.ts';
import { actInSpace, requireHigherThan, requireRank, requireRole, STAFF, type Acting } from './acting.ts';
import { findMembership, NO_MEMBERSHIP } from './membership.ts';
import { isSame, saveMembership } from './save-membership.ts';

const invitationsPerDay = defineRateLimit(
  'invitations in a day',
  86_400,
  (config) => config.INVITATIONS_PER_DAY,
);

interface Args {
  spaceId: string;
  userId: string;
  state?: (typeof MEMBERSHIP_STATES)[number] | null;
  role?: (typeof ROLES)[number];
}

function wantedBy(args: Args, before: Membership): Membership {
  const asked = args.state ? MEMBERSHIP_STATES.indexOf(args.state) : before.state;
  // Inviting someone who has asked accepts them, and a member needs no invitation.
  const state = asked === INVITED && [REQUESTED, JOINED].includes(before.state) ? JOINED : asked;
  if (args.role && state !== JOINED) throw badInput('role', 'can be given only to a member');
  if (state !== JOINED) return { ...NO_MEMBERSHIP, state };
  return {
    state,
    role: args.role ? ROLES.indexOf(args.role) : before.role || MEMBER,
    inHomeFeed: before.inHomeFeed || ![REQUESTED, JOINED].includes(before.state),
  };
}

async function requireRight(acting: Acting, before: MembershipRow, wanted: Membership): Promise<void> {
  const { tx, userId, rank } = acting;
  const isStepDown = before.userId === userId && wanted.state === JOINED && wanted.role < before.role;
  if (isStepDown) return;
  requireHigherThan(acting, before.role);
  if (wanted.role > MEMBER) requireRank(acting, OWNER);
  if (wanted.state === JOINED && ![REQUESTED, JOINED].includes(before.state) && rank < STAFF)
    throw new Refusal(
      'FORBIDDEN',
      'Only staff can make a member of an account that has not asked; invite it',
    );
  if (wanted.state !== INVITED || userId === null) return;
  if (isBlockedEitherWay(await findRelationship(tx, userId, before.userId)))
    throw new Refusal('FORBIDDEN', 'A block stands between the two accounts');
}

export async function setMembership(context: Context, args: Args): Promise<bigint> {
  if (!args.state && !args.role) throw badInput('state', 'or role must be given');
  if (args.state === 'REQUESTED')
    throw badInput('state', 'cannot be REQUESTED, since only an account itself asks to join');
  const [id, viewer] = [parseUserId(args.userId), await viewerOf(context)];
  if (id === viewer.id) {
    // Someone who has stepped down may be no moderator when they send that again.
    const own = await requireRole(context, args.spaceId, NO_ROLE);
    if (isSame(own, wantedBy(args, own))) return own.space.id;
  }
  const { id: spaceId } = (await requireRole(context, args.spaceId, MODERATOR)).space;
  const account = id === null ? null : await loadAccount(context, id);
  if (!account || account.deleted) throw noSuchAccount();
  const seen = await findMembership(context.platform.db, account.id, spaceId);
  if (seen.state !== INVITED && wantedBy(args, seen).state === INVITED) {
    if (!canSeeProfile(viewer, account)) throw noSuchAccount();
    await invitationsPerDay(context, String(viewer.id ?? context.caller.subject));
  }

  await actInSpace(context, args.spaceId, MODERATOR, async (acting) => {
    const before = await findMembership(acting.tx, account.id, spaceId);
    const wanted = wantedBy(args, before);
    if (isSame(before, wanted)) return;
    await requireRight(acting, before, wanted);
    await saveMembership(acting, before, wanted);
  });
  return spaceId;
}
