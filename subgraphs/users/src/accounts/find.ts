// The ways to an account that the caller may see.
import { badInput, MAX_SUBJECT_LENGTH, Refusal, textFault, type Context } from '@fanline/platform';
import { canSeeProfile } from '../visibility/rules.ts';
import {
  handleKey,
  loadAccount,
  loadAccountByKey,
  parseUserId,
  subjectKey,
  type Account,
} from './account.ts';
import { requireStaff, viewerOf } from './caller.ts';
import { BLANK_PROFILE, HANDLE, withoutAt } from './profile.ts';

export const noSuchAccount = (): Refusal => new Refusal('NOT_FOUND', 'No such account');

async function ifVisible(context: Context, loading: Promise<Account | null>): Promise<Account | null> {
  const [account, viewer] = await Promise.all([loading, viewerOf(context)]);
  return account && canSeeProfile(viewer, account) ? account : null;
}

export const findAccount = (context: Context, id: bigint | null): Promise<Account | null> =>
  id === null ? Promise.resolve(null) : ifVisible(context, loadAccount(context, id));

export const findAccountByPublicId = (context: Context, publicId: string): Promise<Account | null> =>
  findAccount(context, parseUserId(publicId));

export async function findUser(
  context: Context,
  { id, handle, subject }: { id?: string | null; handle?: string | null; subject?: string | null },
): Promise<Account | null> {
  if ([id, handle, subject].filter((value) => value != null).length !== 1) {
    throw badInput('id', 'or handle or subject must be given, and only one of them');
  }
  if (id != null) return findAccountByPublicId(context, id);
  let key = handle != null && HANDLE.test(withoutAt(handle)) ? handleKey(withoutAt(handle)) : null;
  if (subject != null) {
    requireStaff(context);
    key = textFault(subject, MAX_SUBJECT_LENGTH) ? null : subjectKey(subject);
  }
  return key === null ? null : ifVisible(context, loadAccountByKey(context, key));
}

/** A stand-in for a hidden account, where an answer must name one. The rules hide its content as they do the real one's. */
export const maskAccount = (id: bigint): Account => ({
  ...BLANK_PROFILE,
  id,
  subject: '',
  openings: 0,
  createdAt: new Date(0),
  suspended: true,
  deleted: false,
  isMasked: true,
});
