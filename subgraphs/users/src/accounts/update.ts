import { write, type Context } from '@fanline/platform';
import type { Account } from './account.ts';
import { noAccount, requireStaffWriter, requireWriter, staffOf } from './caller.ts';
import { accountRestored, accountSuspended } from './events.ts';
import { findAccountByPublicId, noSuchAccount } from './find.ts';
import { requireAllowedOrigins } from './media.ts';
import { checkProfile, type ProfileInput } from './profile.ts';
import { lockProfile, moveHandles, saveProfile, updateRow } from './save.ts';

export async function updateAccount(context: Context, input: ProfileInput): Promise<Account> {
  const { id } = await requireWriter(context);
  const changes = checkProfile(input, context.platform.config);
  return write(context.platform, async (tx, emit) => {
    const before = await lockProfile(tx, id);
    if (!before) throw noAccount();
    requireAllowedOrigins(context, 'avatarId', [changes.avatarId], [before.avatarId]);
    await moveHandles(tx, [{ userId: id, from: before.handle, to: changes.handle ?? before.handle }]);
    return saveProfile(tx, emit, before, changes);
  });
}

export async function setSuspended(context: Context, userId: string, suspended: boolean): Promise<Account> {
  await requireStaffWriter(context);
  const account = await findAccountByPublicId(context, userId);
  if (!account) throw noSuchAccount();
  return write(context.platform, async (tx, emit) => {
    const before = await lockProfile(tx, account.id);
    if (!before) throw noSuchAccount();
    if (before.suspended === suspended) return before;
    const version = before.version + 1;
    emit(suspended ? accountSuspended : accountRestored, account.id, { version, staff: staffOf(context) });
    return updateRow(tx, account.id, { suspended, version });
  });
}
