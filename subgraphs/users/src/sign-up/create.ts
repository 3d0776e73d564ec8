import { Refusal, write, type Context } from '@fanline/platform';
import { subjectKey, type Account } from '../accounts/account.ts';
import { callerAccount, requireSignedIn } from '../accounts/caller.ts';
import { handleKey } from '../accounts/handle.ts';
import { requireAllowedOrigins } from '../accounts/media.ts';
import {
  checkProfile,
  contentOfProfile,
  withoutUnsetFields,
  type ProfileInput,
} from '../accounts/profile.ts';
import { claimKey, moveHandles } from '../accounts/save.ts';
import { columnsFrom, isChecked, runCheck } from '../check/run.ts';
import { insertAccount } from './insert.ts';

export async function createAccount(
  context: Context,
  input: ProfileInput & { handle: string },
): Promise<Account> {
  const { platform, caller } = context;
  requireSignedIn(context);
  const { subject } = caller;
  if (subject === null)
    throw new Refusal('UNAUTHENTICATED', "Name the new account's subject in Fanline-Subject");
  const { handle } = input;
  const profile = checkProfile(withoutUnsetFields(input), platform.config);
  requireAllowedOrigins(context, 'avatarId', [profile.avatarId]);
  // A repeat stores nothing.
  const verdict =
    isChecked(context) && !(await callerAccount(context))
      ? await runCheck(context, {
          type: 'profile',
          id: null,
          input: contentOfProfile({ displayName: handle, isPrivate: false, ...profile }),
        })
      : undefined;

  const id = await platform.ids.next();
  // The account that spared it the check may have been deleted since.
  const mayCreate = verdict || !isChecked(context);
  const created =
    mayCreate &&
    (await write(platform, async (tx, emit) => {
      if (!(await claimKey(tx, subjectKey(subject), id))) return null;
      await moveHandles(tx, [{ userId: id, to: handle }]);
      return insertAccount(tx, emit, { ...profile, ...columnsFrom(verdict), id, subject, handle });
    }));
  if (created) return created;

  context.loaded.clear();
  const existing = await callerAccount(context);
  if (existing && handleKey(existing.handle) === handleKey(handle)) return existing;
  throw new Refusal('CONFLICT', 'This subject already has an account with another handle');
}
