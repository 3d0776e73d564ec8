import { defineGate, defineOwnRead, perRequestByKey, type Context, type Statement } from '@fanline/platform';
import { requireWriter } from '@fanline/users';
import { parsePostId } from '../hydration/key.ts';
import { requirePostTo, type Undone } from '../posts/act.ts';
import { asOwner, defineErasure } from '../posts/erase.ts';

/** An account cannot list these to make room, so the oldest give way. */
export const MOST_SHOWN_LESS = 500;

/** The previous release would go on showing the post, and would leave an erased account's rows behind. */
export const shownLessGate = defineGate('Asking to see less');

const dropOldest: Statement<never> = {
  name: 'drop-oldest-shown-less',
  text: `DELETE FROM shown_less WHERE user_id = $1 AND (post_id, author_id) IN (
    SELECT post_id, author_id FROM shown_less WHERE user_id = $1 ORDER BY created_at DESC OFFSET ${MOST_SHOWN_LESS})`,
};

export async function showLess(context: Context, postId: string): Promise<Undone> {
  await requireWriter(context);
  await shownLessGate(context.platform);
  const post = await requirePostTo(context, 'see', parsePostId(postId));
  await asOwner(context, async (tx, userId) => {
    const data = { userId, postId: post.id, authorId: post.authorId, createdAt: new Date() };
    await tx.prisma.shownLess.createMany({ data, skipDuplicates: true });
    await tx.query(dropOldest, userId);
  });
  return { postId, post };
}

const readNames = defineOwnRead<string[]>({
  name: 'read-shown-less',
  types: { userId: 'bigint' },
  text: `SELECT array(SELECT author_id::text || ':' || post_id::text FROM shown_less WHERE user_id = :userId)`,
});

const loadOnce = perRequestByKey<bigint, Promise<Set<string>>>();

/** The `keyText` of each of the account's posts. */
export const loadShownLess = (context: Context, userId: bigint): Promise<Set<string>> =>
  loadOnce(context, userId, async () => new Set(await readNames(context.platform.db, { userId })));

export const eraseShownLess = defineErasure('shown-less', async ({ prisma }, userId) => {
  await prisma.shownLess.deleteMany({ where: { userId } });
});
