// Every write of a membership goes through here, which keeps the limit on an account's spaces, and keeps a space owned.
import { applyToIndex, numbered, Refusal, toChange, write } from '@fanline/platform';
import type { Emit, Link, MembershipRow, Platform, Transaction } from '@fanline/platform';
import { readDeleted } from '../cases/lock.ts';
import { noSuchAccount } from '../accounts/find.ts';
import { countRouteChange, lockRelationships } from '../relationships/lock.ts';
import type { Membership, Space } from '../visibility/spaces.ts';
import { INVITED, JOINED, MEMBER, MODERATOR, NONE, OWNER, REQUESTED } from '../visibility/states.ts';
import { MEMBERSHIP_EVENTS, membershipUpdated, type ChangedBy } from './events.ts';
import { lockSpace } from './lock.ts';
import { MEMBERS, OF_SPACE_SQL } from './members.ts';
import { findMembership, MOST_SPACES } from './membership.ts';
import { updateSpaceRow } from './save.ts';
import { publicSpaceId } from './space.ts';

/** A transaction that holds the space's lock. */
export interface Saving {
  tx: Transaction;
  emit: Emit;
  space: Space;
  /** Left out by the sweep of a deleted account or space, which emits nothing, so that the deletion stays one event. */
  changedBy?: ChangedBy;
  /** Set if it shares the lock. */
  isShared?: boolean;
}

export const isSame = (a: Membership, b: Membership): boolean =>
  a.state === b.state && a.role === b.role && a.inHomeFeed === b.inHomeFeed;

const takesRoom = ({ state }: Membership): boolean => state === JOINED || state === REQUESTED;

async function requireRoom({ prisma }: Transaction, userId: bigint): Promise<void> {
  if (
    (await prisma.membership.count({ where: { userId, state: { in: [JOINED, REQUESTED] } } })) >= MOST_SPACES
  )
    throw new Refusal(
      'LIMIT_EXCEEDED',
      `An account may be in at most ${MOST_SPACES} spaces, requests included`,
    );
}

/** The transaction holds the account's lock too. */
async function saveRow(saving: Saving, before: MembershipRow, wanted: Membership): Promise<Link> {
  const { tx, emit, changedBy } = saving;
  const [{ userId, spaceId }, { state, role, inHomeFeed }] = [before, wanted];
  if (state !== before.state && state !== NONE && (await tx.query(readDeleted, [userId])).length > 0)
    throw noSuchAccount();
  if (takesRoom(wanted) && !takesRoom(before)) await requireRoom(tx, userId);

  const since = state === NONE ? null : state === before.state ? before.since : new Date();
  const invitedBy = state === INVITED && changedBy?.by ? BigInt(changedBy.by) : null;
  const update = { state, role, inHomeFeed, since, invitedBy, version: before.version + 1 };
  const where = { userId_spaceId: { userId, spaceId } };
  await tx.prisma.membership.upsert({
    where,
    create: { ...before, ...update },
    update,
    select: { version: true },
  });
  await countRouteChange(tx, userId);

  const { version } = update;
  const link: Link = {
    actor: String(userId),
    target: String(spaceId),
    state,
    since,
    version,
    before: before.state,
  };
  const kind = state === before.state ? membershipUpdated : MEMBERSHIP_EVENTS[state];
  if (changedBy && kind) emit(kind, userId, { ...toChange(link), ...changedBy, role });
  return link;
}

const readLongestServing = numbered<{ id: bigint }>({
  name: 'read-longest-serving-member',
  types: { spaceId: 'bigint', role: 'smallint', userId: 'bigint' },
  text: `SELECT user_id AS id FROM ${OF_SPACE_SQL} AND role = :role AND user_id <> :userId ORDER BY since, user_id LIMIT 1`,
});

/** Another owner, or else the moderator, or else the member, who has been in the space longest. */
async function findHeir(tx: Transaction, { userId, spaceId }: MembershipRow): Promise<MembershipRow | null> {
  const { statement, valuesIn } = readLongestServing;
  for (const role of [OWNER, MODERATOR, MEMBER]) {
    const [heir] = await tx.query(statement, ...valuesIn({ spaceId, role, userId }));
    if (heir) return findMembership(tx, heir.id, spaceId);
  }
  return null;
}

const markOwnerless = ({ tx, space }: Saving, lacksOwner: boolean): Promise<unknown> =>
  tx.prisma.space.update({ where: { id: space.id }, data: { lacksOwner }, select: { id: true } });

/** When a space's only member is erased, so is what they have said of it. Others' posts may still be in it. */
function eraseProfile({ tx, emit, space }: Saving): Promise<unknown> {
  const blank = { name: publicSpaceId(space.id), about: null, avatarId: null, data: null, isListed: false };
  return updateSpaceRow({ tx, emit, space, changedBy: {} }, blank);
}

/** A space that the backend made needs no owner. */
const losesOwner = (space: Space, before: Membership, wanted: Membership): boolean =>
  before.role === OWNER && wanted.role !== OWNER && space.key === null && !space.deleted;

const getsOwner = (space: Space, wanted: Membership): boolean => space.lacksOwner && wanted.state === JOINED;

export async function saveMembership(
  saving: Saving,
  before: MembershipRow,
  wanted: Membership,
): Promise<void> {
  if (isSame(before, wanted)) return;
  const { tx, space } = saving;
  const heir = losesOwner(space, before, wanted) ? await findHeir(tx, before) : undefined;
  if (heir === null && wanted.state === JOINED)
    throw new Refusal('FORBIDDEN', "A space's only member must stay its owner");
  if (heir === null || getsOwner(space, wanted)) await markOwnerless(saving, heir === null);
  if (heir === null && !saving.changedBy) await eraseProfile(saving);

  const promoted = heir && heir.role !== OWNER ? [heir] : [];
  for (const { userId } of [before, ...promoted].toSorted((a, b) => (a.userId < b.userId ? -1 : 1)))
    await lockRelationships(tx, userId);
  const links = [
    await saveRow(saving, before, getsOwner(space, wanted) ? { ...wanted, role: OWNER } : wanted),
  ];
  for (const row of promoted)
    links.push(await saveRow({ ...saving, changedBy: {} }, row, { ...row, role: OWNER }));
  // So a moderator's change is in the space's lists at once. A sweep's change has no event that would index it.
  if (!saving.isShared || !saving.changedBy) await applyToIndex(MEMBERS, tx, saving.emit, links);
}

/** Applies what `decide` makes of an account's own row. It shares the space's lock, unless the change is one of owners. */
export async function changeOwnMembership(
  platform: Platform,
  { userId, spaceId }: Pick<MembershipRow, 'userId' | 'spaceId'>,
  decide: (before: Membership, space: Space) => Membership,
  changedBy?: ChangedBy,
): Promise<void> {
  const attempt = (isShared: boolean): Promise<boolean> =>
    write(platform, async (tx, emit) => {
      const space = await lockSpace(tx, spaceId, isShared ? 'shared' : 'alone');
      if (!space) return true;
      if (isShared) await lockRelationships(tx, userId);
      const before = await findMembership(tx, userId, spaceId);
      const wanted = decide(before, space);
      if (isShared && (losesOwner(space, before, wanted) || getsOwner(space, wanted))) return false;
      await saveMembership({ tx, emit, space, changedBy, isShared }, before, wanted);
      return true;
    });
  if (!(await attempt(true))) await attempt(false);
}
