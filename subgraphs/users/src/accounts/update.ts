import { write, type Context, type Statement, type Transaction } from '@fanline/platform';
import { handleKey, readAccounts, type Account } from './account.ts';
import { noAccount, requireStaffWriter, requireWriter } from './caller.ts';
import { claimHandle } from './create.ts';
import { accountOpened } from './events.ts';
import { findAccountByPublicId, noSuchAccount } from './find.ts';
import { lockPrivacy } from './privacy-lock.ts';
import { checkProfile, type ProfileInput } from './profile.ts';

const lockRow: Statement<never> = {
  name: 'lock-account',
  text: 'SELECT FROM users WHERE id = $1 FOR UPDATE',
};

/** Locks the caller's own account and reads it again. */
export async function lockAccount(tx: Transaction, id: bigint): Promise<Account> {
  await tx.query(lockRow, id);
  const [account] = await tx.query(readAccounts, [id]);
  if (!account || account.deleted) throw noAccount();
  return account;
}

export async function updateAccount(context: Context, input: ProfileInput): Promise<Account> {
  const { id } = await requireWriter(context);
  const changes = checkProfile(input);
  return write(context.platform, async (tx, emit) => {
    const before = await lockAccount(tx, id);
    if (changes.handle !== undefined && handleKey(changes.handle) !== handleKey(before.handle)) {
      await claimHandle(tx, changes.handle, id);
      await tx.prisma.userKey.deleteMany({ where: { key: handleKey(before.handle) } });
    }
    if (!before.isPrivate && changes.isPrivate) await lockPrivacy(tx, id);
    const opens = before.isPrivate && changes.isPrivate === false;
    if (opens) emit(accountOpened, id, {});
    return tx.prisma.user.update({
      where: { id },
      data: { ...changes, openings: before.openings + Number(opens) },
    });
  });
}

export async function setSuspended(context: Context, userId: string, suspended: boolean): Promise<Account> {
  await requireStaffWriter(context);
  const account = await findAccountByPublicId(context, userId);
  if (!account) throw noSuchAccount();
  return context.platform.db.prisma.user.update({ where: { id: account.id }, data: { suspended } });
}
