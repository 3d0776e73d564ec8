import { emitSql, type Emit, type Statement, type Transaction, type User } from '@fanline/platform';
import { loadAccount } from '../accounts/account.ts';
import { accountCreated } from '../accounts/events.ts';
import { accountTarget } from '../accounts/moderated.ts';
import type { Profile } from '../accounts/profile.ts';
import { digestOf } from '../accounts/remains.ts';
import { applyRuling } from '../cases/decide.ts';
import { readDeleted } from '../cases/lock.ts';
import type { CheckedColumns } from '../check/run.ts';
import { blockStarted } from '../relationships/events.ts';
import { findMembership } from '../spaces/membership.ts';
import { saveMembership } from '../spaces/save-membership.ts';
import { readSpaces } from '../spaces/space.ts';
import type { Space } from '../visibility/spaces.ts';
import { BANNED } from '../visibility/states.ts';

/** Blocks for one statement, which must end well within its time limit. */
const BATCH = 10_000;

const takeDeletion: Statement<{ wasSuspended: boolean; until: Date | null }> = {
  name: 'take-deleted-subject',
  text: `DELETE FROM withheld_subjects WHERE digest = $1 AND reason = 'deleted'
    RETURNING was_suspended AS "wasSuspended", suspended_until AS until`,
};

const takeBlocks: Statement<{ id: bigint; keptUntil: Date }> = {
  name: 'take-kept-blocks',
  text: 'DELETE FROM kept_blocks WHERE digest = $1 RETURNING blocker_id AS id, kept_until AS "keptUntil"',
};

const BLOCKERS = 'unnest($2::bigint[]) AS user_id';

// Nobody knows the new id yet, so neither row of a pair exists, and no lock is needed.
const insertBlocks: Statement<never> = {
  text: `INSERT INTO relationships (user_id, other_id, version, blocked_at, blocked_by)
    SELECT user_id, $1::bigint, 1, $3::timestamptz, false FROM ${BLOCKERS}
    UNION ALL SELECT $1::bigint, user_id, 1, NULL, true FROM ${BLOCKERS}`,
};

const emitBlocks: Statement<never> = {
  text: emitSql(blockStarted, BLOCKERS, { other: '$1::text', version: '1' }),
};

async function banAgain(tx: Transaction, emit: Emit, userId: bigint, space: Space): Promise<void> {
  const none = await findMembership(tx, userId, space.id);
  await saveMembership({ tx, emit, space, changedBy: {}, isShared: true }, none, { ...none, state: BANNED });
}

async function blockAgain(tx: Transaction, emit: Emit, digest: string, id: bigint): Promise<void> {
  const now = new Date();
  const kept = (await tx.query(takeBlocks, digest)).filter(({ keptUntil }) => keptUntil > now);
  while (kept.length > 0) {
    const ids = kept.splice(0, BATCH).map((row) => row.id);
    const [gone, spaces] = [await tx.query(readDeleted, ids), await tx.query(readSpaces, ids)];
    for (const space of spaces) if (!space.deleted) await banAgain(tx, emit, id, space);
    const others = new Set([...gone, ...spaces].map((row) => row.id));
    const blockers = ids.filter((blocker) => !others.has(blocker));
    await tx.query(insertBlocks, id, blockers, now);
    await tx.query(emitBlocks, id, blockers);
  }
}

/** The caller has claimed the subject's key and the handle's. A subject that has had an account gets its suspension, blocks and bans back. */
export async function insertAccount(
  tx: Transaction,
  emit: Emit,
  account: Pick<User, 'id' | 'subject' | 'handle'> & Partial<Profile & CheckedColumns>,
  staff?: string,
): Promise<User> {
  const digest = await digestOf(tx, account.subject);
  const [deletion] = await tx.query(takeDeletion, digest);
  if (deletion) await blockAgain(tx, emit, digest, account.id);
  emit(accountCreated, account.id, { version: 1, staff });
  tx.changes(loadAccount.nameOf(account.id));
  const row = await tx.prisma.user.create({
    data: { displayName: account.handle, ...account, createdAt: new Date() },
  });
  if (!deletion?.wasSuspended || (deletion.until && deletion.until <= new Date())) return row;
  const target = accountTarget({ tx, emit }, row);
  await applyRuling({ tx, emit }, target, { action: 'SUSPEND', until: deletion.until });
  return target.row;
}
