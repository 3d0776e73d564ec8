import type { Context, Statement, SweepStep, Transaction } from '@fanline/platform';
import { requireNotDeleted, requireWriter } from '@fanline/users';
import { lockAccount } from './count.ts';

const BATCH = 1000;

const deleteBatch: Statement<{ id: bigint }> = {
  name: 'erase-posts',
  text: `DELETE FROM posts WHERE author_id = $1
    AND id = ANY(array(SELECT id FROM posts WHERE author_id = $1 AND id > $2 ORDER BY id LIMIT ${BATCH})) RETURNING id`,
};

/** Changes the caller's own rows under the lock that their erasure takes too, so that no write can outlive its account. */
export async function asOwner<Result>(
  context: Context,
  change: (tx: Transaction, userId: bigint) => Promise<Result>,
): Promise<Result> {
  const { id } = await requireWriter(context);
  return context.platform.db.transaction(async (tx) => {
    await lockAccount(tx, id);
    await requireNotDeleted(tx, id);
    return change(tx, id);
  });
}

/**
 * A step of erasure for rows that are written under `lockAccount`. A write that saw the account alive holds that lock until
 * it commits, so `remove` finds its row. `remove` gives the start of its next batch, or nothing when it is done.
 */
export const defineErasure = (
  name: string,
  remove: (tx: Transaction, userId: bigint, after: string | null) => Promise<string | void>,
): SweepStep => ({
  name,
  run: ({ db }, { userId }, after) =>
    db.transaction(async (tx) => {
      await lockAccount(tx, userId);
      return (await remove(tx, userId, after)) ?? null;
    }),
});

export const erasePosts = defineErasure('posts', async (tx, userId, after) => {
  const erased = await tx.query(deleteBatch, userId, after ?? -1);
  if (erased.length === BATCH) return String(erased.reduce((last, { id }) => (id > last ? id : last), 0n));
  await tx.prisma.postCount.delete({ where: { userId } });
});
