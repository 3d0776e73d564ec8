// A mute is stored under the thread's root. An account may have any number, since it cannot list them to make room.
import { defineGate, defineRateLimit, type Context, type Statement } from '@fanline/platform';
import { countRouteChange, requireWriter } from '@fanline/users';
import { keyOf, parsePostId, type PostKey } from '../hydration/key.ts';
import { defineOwnRows } from '../hydration/own-rows.ts';
import { readPostRow, type ShownRow } from '../hydration/post.ts';
import { requirePostTo, undoOnPost, type Undone } from '../posts/act.ts';
import { asOwner, defineErasure } from '../posts/erase.ts';

const BATCH = 2000;

/** The previous release would go on notifying, and would leave an erased account's mutes behind. */
export const threadsGate = defineGate('Muting a thread');

const mutesPerMinute = defineRateLimit(
  'mutes of threads in a minute',
  60,
  (config) => config.REACTIONS_PER_MINUTE,
);

const rootIn = (post: ShownRow): PostKey => keyOf(post.rootAuthorId, post.rootId) ?? post;

const { fact, load } = defineOwnRows('muted_threads', 'true', [], () => ({}), rootIn);

export const THREAD_MUTE = fact;

/** The post may be deleted, or hidden from the account. */
export const isThreadMuted = async (context: Context, userId: bigint, post: ShownRow): Promise<boolean> =>
  (await load(context, userId, rootIn(post))) !== null;

const rowOf = (userId: bigint, { id, authorId }: PostKey) => ({ userId, postId: id, authorId });

export async function muteThread(context: Context, postId: string): Promise<Undone> {
  const { id } = await requireWriter(context);
  await threadsGate(context.platform);
  const post = await requirePostTo(context, 'see', parsePostId(postId));
  await mutesPerMinute(context, String(id));
  await asOwner(context, async (tx) => {
    const data = { createdAt: new Date(), ...rowOf(id, rootIn(post)) };
    await tx.prisma.mutedThread.createMany({ data, skipDuplicates: true });
    await countRouteChange(tx, id);
  });
  return { postId, post };
}

export const unmuteThread = (context: Context, postId: string): Promise<Undone> =>
  undoOnPost(context, postId, async (userId, key) => {
    const post = await readPostRow(context.platform, key);
    await asOwner(context, async (tx) => {
      const { count } = await tx.prisma.mutedThread.deleteMany({
        where: rowOf(userId, post ? rootIn(post) : key),
      });
      if (count > 0) await countRouteChange(tx, userId);
    });
  });

const deleteBatch: Statement<object> = {
  name: 'erase-muted-threads',
  text: `DELETE FROM muted_threads WHERE user_id = $1
    AND post_id = ANY(array(SELECT post_id FROM muted_threads WHERE user_id = $1 ORDER BY post_id LIMIT ${BATCH})) RETURNING 1`,
};

export const eraseMutedThreads = defineErasure('muted-threads', async (tx, userId) =>
  (await tx.query(deleteBatch, userId)).length >= BATCH ? 'more' : undefined,
);
