import type { Statement, SweepStep, Transaction } from '@fanline/platform';
import { lockAccount } from './count.ts';

const BATCH = 1000;

const deleteBatch: Statement<{ id: bigint }> = {
  name: 'erase-posts',
  text: `DELETE FROM posts WHERE author_id = $1
    AND id = ANY(array(SELECT id FROM posts WHERE author_id = $1 AND id > $2 ORDER BY id LIMIT ${BATCH})) RETURNING id`,
};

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
