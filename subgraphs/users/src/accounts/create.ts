import { Refusal, type Context, type Transaction } from '@fanline/platform';
import { handleKey, subjectKey, type Account } from './account.ts';
import { callerAccount, requireSignedIn } from './caller.ts';
import { checkHandle, checkProfile, type ProfileInput } from './profile.ts';

/** False if the key is taken. Waits for a transaction that is taking it. */
async function claimKey(tx: Transaction, key: string, userId: bigint): Promise<boolean> {
  return (await tx.prisma.userKey.createMany({ data: { key, userId }, skipDuplicates: true })).count === 1;
}

export async function claimHandle(tx: Transaction, handle: string, userId: bigint): Promise<void> {
  if (!(await claimKey(tx, handleKey(handle), userId))) {
    throw new Refusal('CONFLICT', `The handle ${handle} is taken`, { field: 'handle' });
  }
}

export async function createAccount(
  context: Context,
  input: ProfileInput & { handle: string },
): Promise<Account> {
  const { platform, caller } = context;
  requireSignedIn(context);
  const { subject } = caller;
  if (subject === null)
    throw new Refusal('UNAUTHENTICATED', "Name the new account's subject in Fanline-Subject");
  const handle = checkHandle(input.handle);
  const profile = checkProfile({
    ...input,
    displayName: input.displayName ?? handle,
    isPrivate: input.isPrivate ?? false,
  });

  const id = await platform.ids.next();
  const created = await platform.db.transaction(async (tx) => {
    if (!(await claimKey(tx, subjectKey(subject), id))) return null;
    await claimHandle(tx, handle, id);
    return tx.prisma.user.create({
      data: { id, subject, handle, displayName: handle, ...profile, createdAt: new Date() },
    });
  });
  if (created) return created;

  context.loaded.clear();
  const existing = await callerAccount(context);
  if (existing && handleKey(existing.handle) === handleKey(handle)) return existing;
  throw new Refusal('CONFLICT', 'This subject already has an account with another handle');
}
