import { Refusal, write, type Context } from '@fanline/platform';
import { subjectKey, type Account } from './account.ts';
import { callerAccount, requireSignedIn } from './caller.ts';
import { handleKey } from './handle.ts';
import { checkProfile, withoutUnsetFields, type ProfileInput } from './profile.ts';
import { claimKey, insertAccount, moveHandles } from './save.ts';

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

  const id = await platform.ids.next();
  const created = await write(platform, async (tx, emit) => {
    if (!(await claimKey(tx, subjectKey(subject), id))) return null;
    await moveHandles(tx, [{ userId: id, to: handle }]);
    return insertAccount(tx, emit, { ...profile, id, subject, handle });
  });
  if (created) return created;

  context.loaded.clear();
  const existing = await callerAccount(context);
  if (existing && handleKey(existing.handle) === handleKey(handle)) return existing;
  throw new Refusal('CONFLICT', 'This subject already has an account with another handle');
}
