import { write, type Context, type Platform } from '@fanline/platform';
import { loadAccount, parseUserId, subjectKey } from './account.ts';
import { noAccount, requireAccount, requireStaffWriter, staffOf } from './caller.ts';
import { accountDeleted } from './events.ts';
import { noSuchAccount } from './find.ts';
import { handleKey } from './handle.ts';
import { BLANK_PROFILE } from './profile.ts';
import { keepRemains } from './remains.ts';
import { lockProfile, updateRow } from './save.ts';

/**
 * Marking the account as deleted hides everything of it at once. The features' erasures then remove their rows. False
 * if it had been deleted before.
 */
function markDeleted(platform: Platform, id: bigint, staff?: string): Promise<boolean> {
  return write(platform, async (tx, emit) => {
    const account = await lockProfile(tx, id);
    if (!account) return false;
    const { handle, subject } = account;
    const version = account.version + 1;
    await updateRow(tx, id, {
      ...BLANK_PROFILE,
      labels: [],
      serverData: null,
      subject: '',
      deleted: true,
      version,
    });
    for (const key of [handleKey(handle), subjectKey(subject)])
      await tx.prisma.userKey.deleteMany({ where: { key } });
    await keepRemains(tx, account);
    emit(accountDeleted, id, { version, subject, staff });
    return true;
  });
}

/** This is the one write that a suspended account may make. */
export async function deleteAccount(context: Context): Promise<bigint> {
  const { id } = await requireAccount(context);
  if (!(await markDeleted(context.platform, id))) throw noAccount();
  return id;
}

export async function eraseAccount(context: Context, userId: string): Promise<bigint> {
  await requireStaffWriter(context);
  const id = parseUserId(userId);
  if (id === null || !(await loadAccount(context, id))) throw noSuchAccount();
  await markDeleted(context.platform, id, staffOf(context));
  return id;
}
