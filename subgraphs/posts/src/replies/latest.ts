import { defineOwnRead, type Platform } from '@fanline/platform';

const readAnswered = defineOwnRead<string[]>({
  name: 'read-answered-authors',
  types: { userId: 'bigint' },
  text: `SELECT array_remove(array(SELECT reply_to_author_id::text FROM posts
    WHERE author_id = :userId AND deleted_at IS NULL ORDER BY id DESC LIMIT 20), NULL)`,
});

/** For each reply among the account's last 20 posts, the author whom it answers. */
export const lastAnswered = async ({ db }: Platform, userId: bigint): Promise<bigint[]> =>
  (await readAnswered(db, { userId }))?.map(BigInt) ?? [];
