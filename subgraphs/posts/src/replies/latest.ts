import { defineLoader, keptInMemory, type Context, type Statement } from '@fanline/platform';
import { ENTRIES_TOPIC } from '../sources/runs.ts';

const readAnswered: Statement<{ userId: bigint; ids: string[] }> = {
  name: 'read-answered-authors',
  text: `SELECT author.id AS "userId", ids FROM users AS author, LATERAL (
      SELECT array_remove(array_agg(reply_to_author_id::text), NULL) AS ids FROM (
        SELECT reply_to_author_id FROM posts WHERE author_id = author.id AND deleted_at IS NULL ORDER BY id DESC LIMIT 50) AS latest
    ) AS own WHERE author.id = ANY($1::bigint[]) AND cardinality(ids) > 0`,
};

const loadAnswered = keptInMemory(
  ENTRIES_TOPIC,
  defineLoader<bigint, { userId: bigint; ids: string[] }>({
    fetch: (db, ids) => db.query(readAnswered, ids),
    keyOf: ({ userId }) => userId,
  }),
);

/** For each reply among the account's last 50 posts, the author whom it answers. */
export const lastAnswered = async (context: Context, userId: bigint): Promise<bigint[]> =>
  (await loadAnswered(context, userId))?.ids.map(BigInt) ?? [];
