import { write, type Context } from '@fanline/platform';
import type { Verdict } from '../check/ask.ts';
import { columnsAfter, isChecked, runCheck } from '../check/run.ts';
import { publicUserId, type Account } from './account.ts';
import { noAccount, requireWriter } from './caller.ts';
import { requireAllowedOrigins } from './media.ts';
import {
  checkProfile,
  contentOfProfile,
  PROFILE_FIELDS,
  type Profile,
  type ProfileInput,
} from './profile.ts';
import { lockProfile, moveHandles, saveProfile } from './save.ts';

/** Clearing a field and changing privacy say nothing new, so they need no check. */
async function checkChanges(
  context: Context,
  id: bigint,
  changes: Partial<Profile>,
): Promise<Verdict | undefined> {
  const before = await context.platform.db.prisma.user.findUniqueOrThrow({ where: { id } });
  const saysMore = ([name]: (typeof PROFILE_FIELDS)[number]): boolean =>
    typeof changes[name] === 'string' && changes[name] !== '' && changes[name] !== before[name];
  if (!PROFILE_FIELDS.some(saysMore)) return undefined;
  const input = contentOfProfile({ ...before, ...changes });
  const verdict = await runCheck(context, { type: 'profile', id: publicUserId(id), input });
  await requireWriter(context);
  return verdict;
}

export async function updateAccount(context: Context, input: ProfileInput): Promise<Account> {
  const { id, avatarId } = await requireWriter(context);
  const changes = checkProfile(input, context.platform.config);
  requireAllowedOrigins(context, 'avatarId', [changes.avatarId], [avatarId]);
  const verdict = isChecked(context) ? await checkChanges(context, id, changes) : undefined;
  return write(context.platform, async (tx, emit) => {
    const before = await lockProfile(tx, id);
    if (!before) throw noAccount();
    await moveHandles(tx, [{ userId: id, from: before.handle, to: changes.handle ?? before.handle }]);
    const checked = await columnsAfter(
      tx,
      { ownerId: id, targetId: publicUserId(id), labels: before.labels },
      verdict,
    );
    return saveProfile(tx, emit, before, changes, { checked });
  });
}
