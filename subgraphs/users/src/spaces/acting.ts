// What the mutations of moderators, owners and staff share.
import { Refusal, write, type Context, type Emit, type Transaction } from '@fanline/platform';
import { requireSignedIn, requireStaffWriter, requireWriter, staffOf, viewerOf } from '../accounts/caller.ts';
import type { Ruling } from '../cases/outcome.ts';
import type { Viewer } from '../visibility/rules.ts';
import { canSeeSpace, type Access, type Membership, type Space } from '../visibility/spaces.ts';
import { OWNER } from '../visibility/states.ts';
import type { ChangedBy } from './events.ts';
import { noSuchSpace, requireAccess } from './find.ts';
import { lockSpace } from './lock.ts';
import { findMembership, NO_MEMBERSHIP } from './membership.ts';

/** Staff rank above every role. */
export const STAFF = OWNER + 1;

/** The caller in a space whose lock the transaction holds. */
export interface Acting {
  tx: Transaction;
  emit: Emit;
  space: Space;
  userId: bigint | null;
  /** The caller's role, or STAFF. */
  rank: number;
  changedBy: ChangedBy;
}

const rankOf = ({ isStaff }: Viewer, { role }: Membership): number => (isStaff ? STAFF : role);

/** Refuses a caller who may not see the space, or has a lower role. */
export async function requireRoleToRead(context: Context, publicId: string, least: number): Promise<Access> {
  requireSignedIn(context);
  const access = await requireAccess(context, publicId);
  requireRank({ rank: rankOf(await viewerOf(context), access) }, least);
  return access;
}

/** The same for a caller who must be allowed to write too. It takes no lock. */
export async function requireRole(context: Context, publicId: string, least: number): Promise<Access> {
  await (context.caller.isStaff ? requireStaffWriter(context) : requireWriter(context));
  return requireRoleToRead(context, publicId, least);
}

/** Checks the caller's role before it takes the lock, so that no outsider can hold up a space, and again under the lock. */
export async function actInSpace<Result>(
  context: Context,
  publicId: string,
  least: number,
  work: (acting: Acting) => Promise<Result>,
): Promise<Result> {
  const { id } = (await requireRole(context, publicId, least)).space;
  const viewer = await viewerOf(context);
  return write(context.platform, async (tx, emit) => {
    const space = await lockSpace(tx, id);
    const own = viewer.id === null ? NO_MEMBERSHIP : await findMembership(tx, viewer.id, id);
    if (!space || space.deleted || !canSeeSpace(viewer, { space, ...own })) throw noSuchSpace();
    const changedBy = { by: viewer.id?.toString(), staff: viewer.isStaff ? staffOf(context) : undefined };
    const acting = { tx, emit, space, userId: viewer.id, rank: rankOf(viewer, own), changedBy };
    requireRank(acting, least);
    return work(acting);
  });
}

export function requireRank({ rank }: Pick<Acting, 'rank'>, least: number): void {
  if (rank < least)
    throw new Refusal(
      'FORBIDDEN',
      `Only the space's ${least === OWNER ? 'owners' : 'moderators'} may do this`,
    );
}

export function requireHigherThan({ rank }: Acting, role: number): void {
  if (rank <= role)
    throw new Refusal('FORBIDDEN', 'Nobody may act on an account with an equal or higher role');
}

/** Who makes a decision about one of the space's posts. */
export const deciderOf = ({
  userId,
  space,
  changedBy: { staff },
}: Acting): Pick<Ruling, 'by' | 'staff' | 'spaceId'> => ({
  by: userId,
  staff,
  spaceId: staff === undefined ? space.id : undefined,
});
