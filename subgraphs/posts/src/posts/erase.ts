import { removeFromIndex, write } from '@fanline/platform';
import type {
  Association,
  Context,
  Emit,
  Link,
  Platform,
  Statement,
  SweepStep,
  Transaction,
} from '@fanline/platform';
import { deletedAmong, requireNotDeleted, requireWriter } from '@fanline/users';
import { keyInText } from '../hydration/key.ts';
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
  change: (tx: Transaction, userId: bigint, emit: Emit) => Promise<Result>,
): Promise<Result> {
  const { id } = await requireWriter(context);
  return write(context.platform, async (tx, emit) => {
    await lockAccount(tx, id);
    await requireNotDeleted(tx, id);
    return change(tx, id, emit);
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

/** For an association whose actors are posts. An erasure leaves no row in the index, so a late event may have put one back. */
export async function removeErased(
  association: Association,
  platform: Platform,
  links: Link[],
): Promise<void> {
  const authorOf = ({ actor }: Link): bigint => keyInText(actor).authorId;
  const deleted = await deletedAmong(platform, links.map(authorOf));
  const erased = links.filter((link) => deleted.has(authorOf(link)));
  if (erased.length > 0) await platform.db.transaction((tx) => removeFromIndex(association, tx, erased));
}
