import type { Audit, Difference, Statement } from '@fanline/platform';
import { addToPostCount, IS_COUNTED_SQL, lockPosts } from './count.ts';

const findSuspects: Statement<{ id: bigint }> = {
  name: 'find-post-count-suspects',
  text: `SELECT users.id FROM users LEFT JOIN post_counts stored ON stored.user_id = users.id,
    LATERAL (SELECT count(*) AS total FROM posts WHERE author_id = users.id AND ${IS_COUNTED_SQL}) AS live
    WHERE users.id = ANY($1::bigint[]) AND NOT users.deleted AND coalesce(stored.count, 0) <> live.total`,
};

export const auditPostCounts: Audit = async ({ db }, userIds, repair) => {
  const differences: Difference[] = [];
  for (const { id: userId } of await db.query(findSuspects, userIds)) {
    await db.transaction(async (tx) => {
      const stored = await lockPosts(tx, userId);
      const real = await tx.prisma.post.count({
        where: { authorId: userId, deletedAt: null, replyToId: null, repostId: null },
      });
      if (stored === real) return;
      if (repair) await addToPostCount(tx, userId, real - stored);
      differences.push({ kind: 'post-count', userId, detail: `stored ${stored}, counted ${real}` });
    });
  }
  return differences;
};
