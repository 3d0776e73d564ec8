import { NONE, removeFromIndex, type Link, type Statement } from '@fanline/platform';
import { defineErasure } from '../posts/erase.ts';
import { REPLIES, THREADS } from './associations.ts';

const BATCH = 200;

const readBatch: Statement<{ id: bigint; parent: string | null; root: string | null }> = {
  name: 'read-posts-to-erase',
  text: `SELECT id, reply_to_author_id::text || ':' || reply_to_id::text AS parent, root_author_id::text || ':' || root_id::text AS root
    FROM posts WHERE author_id = $1 AND id > $2 ORDER BY id LIMIT ${BATCH}`,
};

/** Deletes an account's replies together with their rows in both indexes. Others' replies to its posts stay. */
export const eraseReplies = defineErasure('replies', async (tx, userId, after) => {
  const posts = await tx.query(readBatch, userId, after ?? -1);
  const replies = posts.filter(({ parent }) => parent !== null);
  const linksTo = (target: 'parent' | 'root'): Link[] =>
    replies.map((reply) => ({
      actor: `${userId}:${reply.id}`,
      target: String(reply[target]),
      state: NONE,
      since: null,
      version: 2,
    }));
  if (replies.length > 0) {
    await tx.prisma.post.deleteMany({
      where: { authorId: userId, id: { in: replies.map(({ id }) => id) } },
    });
    await removeFromIndex(REPLIES, tx, linksTo('parent'));
    await removeFromIndex(THREADS, tx, linksTo('root'));
  }
  return posts[BATCH - 1]?.id.toString();
});
