import {
  badInput,
  checkCount,
  checkText,
  MAX_PAGE,
  MAX_SUBJECT_LENGTH,
  within,
  write,
} from '@fanline/platform';
import type { Config, Context, Transaction, User } from '@fanline/platform';
import { subjectKey, type Account } from '../accounts/account.ts';
import { requireStaffWriter, staffOf } from '../accounts/caller.ts';
import { handleFromId } from '../accounts/handle.ts';
import { checkProfile, withoutUnsetFields, type Profile, type ProfileInput } from '../accounts/profile.ts';
import { claimKey, lockProfile, moveHandles, saveProfile } from '../accounts/save.ts';
import { insertAccount } from './insert.ts';

type UpsertInput = ProfileInput & { subject: string };

interface Upsert {
  /** Its place in the argument, as refusals name it. */
  path: string;
  subject: string;
  profile: Partial<Profile>;
}

function checkAll(inputs: UpsertInput[], config: Config): Upsert[] {
  return checkCount('accounts', inputs, MAX_PAGE).map(({ subject, ...input }, index) => {
    const path = `accounts.${index}`;
    try {
      if (checkText('subject', subject, MAX_SUBJECT_LENGTH) === '')
        throw badInput('subject', 'must not be empty');
      if (inputs.findIndex((other) => other.subject === subject) < index)
        throw badInput('subject', 'is given twice');
      return { path, subject, profile: checkProfile(withoutUnsetFields(input), config) };
    } catch (error) {
      throw within(path, error);
    }
  });
}

/** The subject's account, locked. Null if it has none, and its key now leads to `newId`. */
async function lockOrClaim(tx: Transaction, subject: string, newId: bigint): Promise<User | null> {
  const key = subjectKey(subject);
  // An account that is deleted between these statements frees its key, so the next turn claims it.
  while (!(await claimKey(tx, key, newId))) {
    const owner = await tx.prisma.userKey.findUnique({ where: { key } });
    const account = owner && (await lockProfile(tx, owner.userId));
    if (account) return account;
  }
  return null;
}

export async function upsertAccounts(context: Context, inputs: UpsertInput[]): Promise<Account[]> {
  const { platform } = context;
  await requireStaffWriter(context);
  const upserts = await Promise.all(
    checkAll(inputs, platform.config).map(async (upsert) => ({
      ...upsert,
      newId: await platform.ids.next(),
      before: null as User | null,
    })),
  );
  return write(platform, async (tx, emit) => {
    // In one order for all callers, so that two batches with the same subjects cannot deadlock.
    for (const upsert of upserts.toSorted((a, b) => (a.subject < b.subject ? -1 : 1)))
      upsert.before = await lockOrClaim(tx, upsert.subject, upsert.newId);
    const moves = upserts.map(({ before, newId, profile, path }) => ({
      userId: before?.id ?? newId,
      from: before?.handle,
      to: profile.handle ?? before?.handle ?? handleFromId(newId),
      field: `${path}.handle`,
    }));
    await moveHandles(tx, moves);
    const saved: Account[] = [];
    for (const { newId: id, subject, before, profile } of upserts) {
      saved.push(
        await (before
          ? saveProfile(tx, emit, before, profile, { staff: staffOf(context) })
          : insertAccount(tx, emit, { id, subject, handle: handleFromId(id), ...profile }, staffOf(context))),
      );
    }
    return saved;
  });
}
