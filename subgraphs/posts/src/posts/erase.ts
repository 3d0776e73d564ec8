import type { Statement, SweepStep } from '@fanline/platform';
import { lockPosts } from './count.ts';

const BATCH = 1000;

const deleteBatch: Statement<{ id: bigint }> = {
  name: 'erase-posts',
  text: `DELETE FROM posts WHERE author_id = $1
    AND id = ANY(array(SELECT id FROM posts WHERE author_id = $1 AND id > $2 ORDER BY id LIMIT ${BATCH})) RETURNING id`,
};

export const erasePosts: SweepStep = {
  name: 'posts',
  run: ({ db }, { userId }, after) =>
    db.transaction(async (tx) => {
      // A post that saw the account alive holds this lock until it commits.
      await lockPosts(tx, userId);
      const erased = await tx.query(deleteBatch, userId, after ?? -1);
      if (erased.length === BATCH)
        return String(erased.reduce((last, { id }) => (id > last ? id : last), 0n));
      await tx.prisma.postCount.delete({ where: { userId } });
      return null;
    }),
};
