// What the mutations of moderators, owners and staff share.
import { Refusal, write, type Context, type Emit, type Transaction } from '@fanline/platform';
import { requireStaffWriter, requireWriter, staffOf, viewerOf } from '../accounts/caller.ts';
import { canSeeSpace, type Space } from '../visibility/spaces.ts';
import { OWNER } from '../visibility/states.ts';
import type { ChangedBy } from './events.ts';
import { noSuchSpace } from './find.ts';
import { lockSpace } from './lock.ts';
import { findMembership, NO_MEMBERSHIP } from './membership.ts';
import { parseSpaceId } from './space.ts';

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

/** Refuses a caller who may not write, or may not see the space. `work` checks the rank. */
export async function actInSpace<Result>(
  context: Context,
  publicId: string,
  work: (acting: Acting) => Promise<Result>,
): Promise<Result> {
  await (context.caller.isStaff ? requireStaffWriter(context) : requireWriter(context));
  const [viewer, id] = [await viewerOf(context), parseSpaceId(publicId)];
  if (id === null) throw noSuchSpace();
  return write(context.platform, async (tx, emit) => {
    const space = await lockSpace(tx, id);
    const own = viewer.id === null ? NO_MEMBERSHIP : await findMembership(tx, viewer.id, id);
    if (!space || space.deleted || !canSeeSpace(viewer, { space, ...own })) throw noSuchSpace();
    const changedBy = { by: viewer.id?.toString(), staff: viewer.isStaff ? staffOf(context) : undefined };
    return work({ tx, emit, space, userId: viewer.id, rank: viewer.isStaff ? STAFF : own.role, changedBy });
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
