import { Refusal, write, type Context, type Transaction } from '@fanline/platform';
import { wentPublic } from '../events.ts';
import { findVisibleAccount } from '../visible.ts';
import { handleKey, type Account } from './account.ts';
import { claimHandle } from './create.ts';
import { checkProfile, type ProfileInput } from './profile.ts';
import { noAccount, requireStaffWriter, requireWriter } from './viewer.ts';

export async function lockAccount(tx: Transaction, id: bigint): Promise<Account> {
  await tx.$executeRaw`SELECT 1 FROM users WHERE id = ${id} FOR UPDATE`;
  const account = await tx.user.findUniqueOrThrow({ where: { id } });
  if (account.deleted) throw noAccount();
  return account;
}

export async function updateAccount(context: Context, input: ProfileInput): Promise<Account> {
  const { id } = await requireWriter(context);
  const changes = checkProfile(input);
  return write(context.platform, async (tx, emit) => {
    const before = await lockAccount(tx, id);
    if (changes.handle !== undefined && handleKey(changes.handle) !== handleKey(before.handle)) {
      await claimHandle(tx, changes.handle, id);
      await tx.userKey.deleteMany({ where: { key: handleKey(before.handle) } });
    }
    const opens = before.isPrivate && changes.isPrivate === false;
    if (opens) emit(wentPublic, id, { after: '0' });
    return tx.user.update({ where: { id }, data: { ...changes, openings: before.openings + Number(opens) } });
  });
}

export async function setSuspended(context: Context, userId: string, suspended: boolean): Promise<Account> {
  await requireStaffWriter(context);
  const account = await findVisibleAccount(context, userId);
  if (!account) throw new Refusal('NOT_FOUND', 'No such account');
  return context.platform.db.prisma.user.update({ where: { id: account.id }, data: { suspended } });
}
