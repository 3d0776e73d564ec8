import type { Transaction } from '@fanline/platform';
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
