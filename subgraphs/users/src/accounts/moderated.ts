// An account as a target of moderation.
import { Refusal, write, type Context, type User } from '@fanline/platform';
import { applyRuling, type Target, type Writing } from '../cases/decide.ts';
import type { Status } from '../cases/status.ts';
import { publicUserId, type Account } from './account.ts';
import { requireStaffWriter, staffOf, viewerOf } from './caller.ts';
import { accountRestored, accountSuspended, privacyChanged } from './events.ts';
import { findAccountByPublicId, noSuchAccount } from './find.ts';
import { lockProfile, updateRow } from './save.ts';

export const statusOfAccount = ({ suspended, limited, labels }: Account): Status => ({
  state: suspended ? 'SUSPENDED' : limited ? 'LIMITED' : 'CLEAR',
  labels,
});

/** The transaction has locked the account. */
export function accountTarget({ tx, emit }: Writing, before: User, staff?: string): Target & { row: User } {
  const { id } = before;
  return {
    ownerId: id,
    targetId: publicUserId(id),
    status: statusOfAccount(before),
    row: before,
    async save({ state, labels }) {
      const [suspended, limited] = [state === 'SUSPENDED', state === 'LIMITED'];
      const version = before.version + Number(suspended !== before.suspended);
      if (suspended !== before.suspended)
        emit(suspended ? accountSuspended : accountRestored, id, { version, staff });
      if (limited !== before.limited) emit(privacyChanged, id, {});
      this.row = await updateRow(tx, id, { suspended, limited, labels, version });
    },
    saveServerData: (serverData) => updateRow(tx, id, { serverData }),
  };
}

/** Null if it has been deleted. */
export async function lockAccountTarget(
  writing: Writing,
  id: bigint,
  staff?: string,
): Promise<ReturnType<typeof accountTarget> | null> {
  const row = await lockProfile(writing.tx, id);
  return row && accountTarget(writing, row, staff);
}

export async function refuseOwnSuspension(context: Context, id: bigint): Promise<void> {
  if ((await viewerOf(context)).id === id)
    throw new Refusal('FORBIDDEN', 'Staff cannot suspend their own account, since they could not undo it');
}

/** It leaves a limit and labels as they are, and a suspension keeps its reason and its end. */
export async function setSuspended(context: Context, userId: string, suspended: boolean): Promise<Account> {
  await requireStaffWriter(context);
  const account = await findAccountByPublicId(context, userId);
  if (!account) throw noSuchAccount();
  if (suspended) await refuseOwnSuspension(context, account.id);
  const decider = { by: (await viewerOf(context)).id, staff: staffOf(context) };
  return write(context.platform, async (tx, emit) => {
    const target = await lockAccountTarget({ tx, emit }, account.id, decider.staff);
    if (!target) throw noSuchAccount();
    if (target.row.suspended !== suspended)
      await applyRuling(
        { tx, emit },
        target,
        suspended
          ? { action: 'SUSPEND', ...decider }
          : { action: 'RESTORE', undoes: { action: 'SUSPEND' }, ...decider },
      );
    return target.row;
  });
}
