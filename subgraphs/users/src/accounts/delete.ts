import { write, type Context } from '@fanline/platform';
import { subjectKey } from './account.ts';
import { noAccount, requireAccount, requireWriter } from './caller.ts';
import { accountDeleted } from './events.ts';
import { handleKey } from './handle.ts';
import { BLANK_PROFILE } from './profile.ts';
import { lockAccount } from './save.ts';
import { withholdDeleted } from './withheld.ts';

/** Marking the account as deleted hides everything of it at once. The features' erasures then remove their rows. */
export async function deleteAccount(context: Context): Promise<bigint> {
  // The app's backend must be able to erase someone who is suspended.
  const { id } = await (context.caller.isService ? requireAccount : requireWriter)(context);
  await write(context.platform, async (tx, emit) => {
    const account = await lockAccount(tx, id);
    if (!account) throw noAccount();
    const { handle, subject } = account;
    await tx.prisma.user.update({ where: { id }, data: { ...BLANK_PROFILE, subject: '', deleted: true } });
    for (const key of [handleKey(handle), subjectKey(subject)])
      await tx.prisma.userKey.deleteMany({ where: { key } });
    await withholdDeleted(tx, subject);
    emit(accountDeleted, id, {});
  });
  return id;
}
