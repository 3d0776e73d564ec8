// The steps that every way of creating or changing an account shares. Each runs in the caller's transaction.
import { columnsOf, Prisma, Refusal } from '@fanline/platform';
import type { Emit, Statement, Transaction, User } from '@fanline/platform';
import type { CheckedColumns } from '../check/run.ts';
import { loadAccount } from './account.ts';
import { accountOpened, accountUpdated, privacyChanged } from './events.ts';
import { handleKey } from './handle.ts';
import { addOpening } from './openings.ts';
import { lockPrivacy } from './privacy-lock.ts';
import type { Profile } from './profile.ts';

const lockRow: Statement<User> = {
  name: 'lock-profile',
  text: `SELECT ${columnsOf(Prisma.UserScalarFieldEnum, 'users')} FROM users WHERE id = $1 AND NOT deleted FOR UPDATE`,
};

/** Locks the account and reads it again. Null if it has been deleted. */
export const lockProfile = async (tx: Transaction, id: bigint): Promise<User | null> =>
  (await tx.query(lockRow, id))[0] ?? null;

export function updateRow(tx: Transaction, id: bigint, data: Partial<User>): Promise<User> {
  tx.changes(loadAccount.nameOf(id));
  return tx.prisma.user.update({ where: { id }, data });
}

/** False if the key is taken. Waits for a transaction that is taking it. */
export async function claimKey(tx: Transaction, key: string, userId: bigint): Promise<boolean> {
  return (await tx.prisma.userKey.createMany({ data: { key, userId }, skipDuplicates: true })).count === 1;
}

export interface HandleChange {
  userId: bigint;
  from?: string;
  to: string;
  /** The argument to name if the handle is taken. */
  field?: string;
}

/** Moves the keys that keep handles unique. The accounts may trade handles with one another. */
export async function moveHandles(tx: Transaction, changes: HandleChange[]): Promise<void> {
  const moves = changes
    .map((change) => ({
      ...change,
      key: handleKey(change.to),
      oldKey: change.from && handleKey(change.from),
    }))
    .filter(({ key, oldKey }) => key !== oldKey)
    .toSorted((a, b) => (a.key < b.key ? -1 : 1));
  const toFree = new Set(moves.flatMap(({ oldKey }) => oldKey || []));
  const free = (key: string): Promise<unknown> => tx.prisma.userKey.deleteMany({ where: { key } });
  // Old keys go last if they can, so that two accounts that each want the other's handle do not deadlock.
  for (const { userId, to, key, field = 'handle' } of moves) {
    if (toFree.delete(key)) await free(key);
    if (!(await claimKey(tx, key, userId)))
      throw new Refusal('CONFLICT', `The handle ${to} is taken`, { field });
  }
  for (const key of toFree) await free(key);
}

/** The caller has locked the account, and has moved its handle. */
export async function saveProfile(
  tx: Transaction,
  emit: Emit,
  before: User,
  changes: Partial<Profile>,
  { staff, checked }: { staff?: string; checked?: CheckedColumns },
): Promise<User> {
  const { id } = before;
  if (Object.entries(changes).every(([name, value]) => before[name as keyof Profile] === value))
    return before;
  const version = before.version + 1;
  emit(accountUpdated, id, { version, staff });
  if (changes.isPrivate === !before.isPrivate) emit(privacyChanged, id, {});
  if (!before.isPrivate && changes.isPrivate) await lockPrivacy(tx, id);
  if (before.isPrivate && changes.isPrivate === false) {
    emit(accountOpened, id, {});
    await addOpening(tx, id);
  }
  return updateRow(tx, id, { ...changes, ...checked, version });
}
