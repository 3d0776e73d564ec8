import { inWriteQueue, Refusal, type Context } from '@fanline/platform';
import { requireWriter } from '@fanline/users';
import { parsePostId, type PostKey } from '../hydration/key.ts';
import type { VisiblePost } from '../policy/seeing.ts';
import { requirePostTo, undoOnPost, type Undone } from '../posts/act.ts';
import { asOwner } from '../posts/erase.ts';
import { findOldestHidden, MOST_BOOKMARKS } from './limit.ts';

const rowOf = (userId: bigint, { authorId, id }: PostKey) => ({ userId, authorId, postId: id });

/** False if there is no room. At the limit, the bookmark of `replaced` is removed to make some. */
const store = (context: Context, post: PostKey, replaced?: PostKey): Promise<boolean> =>
  asOwner(context, async ({ prisma: { bookmark: table } }, userId) => {
    if ((await table.count({ where: rowOf(userId, post) })) > 0) return true;
    if ((await table.count({ where: { userId } })) >= MOST_BOOKMARKS) {
      const removed = replaced && (await table.deleteMany({ where: rowOf(userId, replaced) }));
      if (!removed?.count) return false;
    }
    await table.create({ data: { ...rowOf(userId, post), createdAt: new Date() } });
    return true;
  });

export async function bookmark(context: Context, postId: string): Promise<VisiblePost> {
  const me = await requireWriter(context);
  const post = await requirePostTo(context, 'bookmark', parsePostId(postId));
  await inWriteQueue(context.platform, me.id, async () => {
    let replaced: PostKey | undefined;
    // A third try is needed only if another process has replaced the same bookmark first.
    while (!(await store(context, post, replaced))) {
      replaced = await findOldestHidden(context, me.id);
      if (!replaced)
        throw new Refusal('LIMIT_EXCEEDED', `An account may keep at most ${MOST_BOOKMARKS} bookmarks`);
    }
  });
  return post;
}

export const unbookmark = (context: Context, postId: string): Promise<Undone> =>
  undoOnPost(context, postId, (userId, post) =>
    context.platform.db.prisma.bookmark.deleteMany({ where: rowOf(userId, post) }),
  );
