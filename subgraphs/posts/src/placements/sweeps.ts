import { defineSweep, NONE, removeFromIndex, sweepLinks, type Sql, type Statement } from '@fanline/platform';
import { spaceDeleted } from '@fanline/users';
import { keyText, type PostKey } from '../hydration/key.ts';
import { defineErasure } from '../posts/erase.ts';
import { deleteIfSpaceIsGone, PLACEMENTS } from './association.ts';

/** Other posts stay with their authors, and so do their rows in the index. */
export const sweepSpacePosts = defineSweep('sweep-space-posts', spaceDeleted, [
  {
    name: 'posts',
    run: (platform, { userId: spaceId }, after) =>
      sweepLinks(PLACEMENTS, platform, { side: 'index', prefix: String(spaceId), after }, (links) =>
        deleteIfSpaceIsGone(platform, links),
      ),
  },
]);

const BATCH = 200;

type Placed = PostKey & { spaceIds: bigint[] };

const readBatch: Statement<Placed> = {
  name: 'read-placements-to-erase',
  text: `SELECT id, author_id AS "authorId", space_ids AS "spaceIds" FROM posts WHERE author_id = $1 AND id > $2 ORDER BY id LIMIT ${BATCH}`,
};

/** One batch of an erasure: the placed ones among an author's next posts, and where to go on. */
async function nextPlaced(
  sql: Sql,
  authorId: bigint,
  after: string | null,
): Promise<{ placed: Placed[]; next?: string }> {
  const posts = await sql.query(readBatch, authorId, after ?? -1);
  return {
    placed: posts.filter(({ spaceIds }) => spaceIds.length > 0),
    next: posts[BATCH - 1]?.id.toString(),
  };
}

/** Takes an account's posts out of their spaces' indexes. The posts themselves go in a later step. */
export const erasePlacements = defineErasure('placements', async (tx, authorId, after) => {
  const { placed, next } = await nextPlaced(tx, authorId, after);
  if (placed.length === 0) return next;
  await tx.prisma.post.updateMany({
    where: { authorId, id: { in: placed.map(({ id }) => id) } },
    data: { spaceIds: [] },
  });
  const ended = { state: NONE, since: null, version: 0 };
  const links = placed.flatMap((post) =>
    post.spaceIds.map((id) => ({ actor: keyText(post), target: String(id), ...ended })),
  );
  await removeFromIndex(PLACEMENTS, tx, links);
  return next;
});
