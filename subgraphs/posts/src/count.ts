import type { Audit, Difference, Statement, Transaction } from '@fanline/platform';
import { defineCount } from '@fanline/users';

/** Also the lock that orders one author's writes. Returns the new count. */
export async function addToPostCount(tx: Transaction, userId: bigint, move: number): Promise<number> {
  const [{ count }] = await tx.$queryRaw<[{ count: number }]>`
    INSERT INTO post_counts (user_id, count) VALUES (${userId}, ${move})
    ON CONFLICT (user_id) DO UPDATE SET count = post_counts.count + excluded.count RETURNING count`;
  return count;
}

export const loadPostCount = defineCount(
  'read-post-counts',
  'SELECT user_id AS id, count FROM post_counts WHERE user_id = ANY($1::bigint[])',
);

const findSuspects: Statement<{ id: bigint }> = {
  name: 'find-post-count-suspects',
  text: `SELECT users.id FROM users LEFT JOIN post_counts stored ON stored.user_id = users.id,
    LATERAL (SELECT count(*) AS total FROM posts WHERE author_id = users.id AND deleted_at IS NULL) AS live
    WHERE users.id = ANY($1::bigint[]) AND NOT users.deleted AND coalesce(stored.count, 0) <> live.total`,
};

export const auditPostCounts: Audit = async ({ db }, userIds, repair) => {
  const differences: Difference[] = [];
  for (const { id: userId } of await db.query(findSuspects, userIds)) {
    await db.transaction(async (tx) => {
      const stored = await addToPostCount(tx, userId, 0);
      const real = await tx.post.count({ where: { authorId: userId, deletedAt: null } });
      if (stored === real) return;
      if (repair) await addToPostCount(tx, userId, real - stored);
      differences.push({ kind: 'post-count', userId, detail: `stored ${stored}, counted ${real}` });
    });
  }
  return differences;
};
