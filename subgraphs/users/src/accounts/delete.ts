import { write, type Context } from '@fanline/platform';
import { handleKey, subjectKey } from './account.ts';
import { requireWriter } from './caller.ts';
import { accountDeleted } from './events.ts';
import { BLANK_PROFILE } from './profile.ts';
import { lockAccount } from './update.ts';

/** Marking the account as deleted hides everything of it at once. The features' erasures then remove their rows. */
export async function deleteAccount(context: Context): Promise<bigint> {
  const { id } = await requireWriter(context);
  await write(context.platform, async (tx, emit) => {
    const { handle, subject } = await lockAccount(tx, id);
    await tx.prisma.user.update({ where: { id }, data: { ...BLANK_PROFILE, subject: '', deleted: true } });
    for (const key of [handleKey(handle), subjectKey(subject)])
      await tx.prisma.userKey.deleteMany({ where: { key } });
    emit(accountDeleted, id, {});
  });
  return id;
}
