// A bookmark outlives its post, because nothing leads from a post to its bookmarks. Its owner cannot list it any more, and
// so cannot remove it. To keep such bookmarks from filling an account for good, they give way to new ones at the limit.
import { batchOf, walk, type Context, type Statement } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import { BOTTOM, type PostKey } from '../hydration/key.ts';
import { checkEntries } from '../pipeline/check.ts';
import type { DatedPost } from '../pipeline/dated.ts';

/** An operation's budget can pass over this many hidden posts, so a page of bookmarks is full whatever is hidden. */
export const MOST_BOOKMARKS = 5000;

const readOldest: Statement<DatedPost> = {
  name: 'list-oldest-bookmarks',
  text: `SELECT post_id AS id, author_id AS "authorId", created_at AS since FROM bookmarks
    WHERE user_id = $1 AND (created_at, post_id, author_id) > (coalesce($2::timestamptz, '-infinity'), $3, $4)
    ORDER BY created_at, post_id, author_id LIMIT $5`,
};

/** The post of the caller's oldest bookmark that they can no longer see. The search draws on the operation's budget. */
export async function findOldestHidden(context: Context, userId: bigint): Promise<PostKey | undefined> {
  const viewer = await viewerOf(context);
  const { items } = await walk<DatedPost, PostKey & { since: Date | null }, PostKey>(
    context.budget,
    {
      start: { ...BOTTOM, since: null },
      source: async ({ since, id, authorId }, limit) =>
        batchOf(await context.platform.db.query(readOldest, userId, since, id, authorId, limit), limit),
      async keep(posts) {
        const entries = await checkEntries(context, { viewer }, posts);
        return posts.filter((_post, index) => !entries[index]);
      },
    },
    1,
  );
  return items[0];
}
