import { randomInt } from 'node:crypto';
import { defineLoader, Prisma, type Context, type Statement, type Transaction } from '@fanline/platform';

// A follower count is the sum of several rows, so that workers seldom wait for one another on a popular account.
const SLOTS = 16;

export async function addToFollowerCounts(
  tx: Transaction,
  moves: Map<bigint, number>,
  slot: number = randomInt(SLOTS),
): Promise<void> {
  const values = [...moves]
    .filter(([, move]) => move !== 0)
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([userId, move]) => Prisma.sql`(${userId}, ${slot}, ${move})`);
  if (values.length === 0) return;
  await tx.$executeRaw`INSERT INTO follower_counts (user_id, slot, count) VALUES ${Prisma.join(values)}
    ON CONFLICT (user_id, slot) DO UPDATE SET count = follower_counts.count + excluded.count`;
}

export interface Count {
  id: bigint;
  count: number;
}

/** A stored count by user id; a user with no row has none. */
export function defineCount(name: string, text: string): CountLoader {
  const statement: Statement<Count> = { name, text };
  const load = defineLoader<bigint, Count>({
    fetch: ({ db }, ids) => db.query(statement, ids),
    keyOf: (row) => row.id,
  });
  const orZero = (row: Count | null): number => Math.max(0, row?.count ?? 0);
  return Object.assign((context: Context, id: bigint) => load(context, id).then(orZero), {
    fresh: (platform: Context['platform'], id: bigint) => load.fresh(platform, id).then(orZero),
  });
}

interface CountLoader {
  (context: Context, id: bigint): Promise<number>;
  fresh(platform: Context['platform'], id: bigint): Promise<number>;
}

export const loadFollowerCount = defineCount(
  'read-follower-counts',
  'SELECT user_id AS id, sum(count)::int AS count FROM follower_counts WHERE user_id = ANY($1::bigint[]) GROUP BY 1',
);

export const loadFollowingCount = defineCount(
  'read-following-counts',
  'SELECT user_id AS id, following AS count FROM following_counts WHERE user_id = ANY($1::bigint[])',
);
