// The ways to an account that the caller may see.
import {
  badInput,
  checkCount,
  MAX_PAGE,
  MAX_SUBJECT_LENGTH,
  Refusal,
  textFault,
  WORK,
  type Context,
} from '@fanline/platform';
import { canSeeProfile } from '../visibility/rules.ts';
import { loadAccount, loadAccountByKey, parseUserId, subjectKey, type Account } from './account.ts';
import { requireStaff, viewerOf } from './caller.ts';
import { handleKey, mayStartHandle, withoutAt } from './handle.ts';

export const noSuchAccount = (): Refusal => new Refusal('NOT_FOUND', 'No such account');

async function ifVisible(context: Context, loading: Promise<Account | null>): Promise<Account | null> {
  const [account, viewer] = await Promise.all([loading, viewerOf(context)]);
  return account && canSeeProfile(viewer, account) ? account : null;
}

export const findAccount = (context: Context, id: bigint | null): Promise<Account | null> =>
  id === null ? Promise.resolve(null) : ifVisible(context, loadAccount(context, id));

export const findAccountByPublicId = (context: Context, publicId: string): Promise<Account | null> =>
  findAccount(context, parseUserId(publicId));

/** A subject can be an email address, so only staff may look one up, unless the operator has made subjects public. */
export function findBySubjects(context: Context, subjects: string[]): Promise<(Account | null)[]> {
  if (!context.platform.config.PUBLIC_SUBJECTS) requireStaff(context);
  const find = async (subject: string): Promise<Account | null> =>
    textFault(subject, MAX_SUBJECT_LENGTH)
      ? null
      : ifVisible(context, loadAccountByKey(context, subjectKey(subject)));
  const work = checkCount('subjects', subjects, MAX_PAGE).length * WORK.row;
  return context.budget.meter.step(work, () => Promise.all(subjects.map(find)));
}

export async function findUser(
  context: Context,
  { id, handle, subject }: { id?: string | null; handle?: string | null; subject?: string | null },
): Promise<Account | null> {
  if ([id, handle, subject].filter((value) => value != null).length !== 1) {
    throw badInput('id', 'or handle or subject must be given, and only one of them');
  }
  if (id != null) return findAccountByPublicId(context, id);
  if (subject != null) return (await findBySubjects(context, [subject]))[0] ?? null;
  const bare = withoutAt(String(handle));
  return mayStartHandle(bare) ? ifVisible(context, loadAccountByKey(context, handleKey(bare))) : null;
}
