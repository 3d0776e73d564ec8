import { Refusal, type Context } from '@fanline/platform';
import { findAccount, requireStaffWriter, requireWriter, type Account } from '@fanline/users';
import { parsePostId, type PostKey } from '../pipeline/key.ts';
import { findPost } from '../pipeline/read.ts';
import type { VisiblePost } from '../visibility/rules.ts';
import { checkContent, digestOf } from './content.ts';
import { addToPostCount, lockPosts } from './count.ts';
import { noSuchPost, showOwnPost } from './own.ts';

/** Another's post is FORBIDDEN only if the caller can see it; otherwise the answer would reveal it. */
async function ownKey(context: Context, writer: Account, publicId: string): Promise<PostKey> {
  const key = parsePostId(publicId);
  if (key?.authorId === writer.id) return key;
  throw (await findPost(context, publicId))
    ? new Refusal('FORBIDDEN', "The post is another account's")
    : noSuchPost();
}

export async function editPost(context: Context, publicId: string, text: string): Promise<VisiblePost> {
  const author = await requireWriter(context);
  const where = { authorId_id: await ownKey(context, author, publicId) };
  const post = await context.platform.db.transaction(async (tx) => {
    await lockPosts(tx, author.id);
    const before = await tx.prisma.post.findUnique({ where });
    if (!before || before.deletedAt) throw noSuchPost();
    checkContent({ ...before, text });
    if (text === before.text) return before;
    const firstDigest = before.clientId === null ? null : (before.firstDigest ?? digestOf(before));
    return tx.prisma.post.update({ where, data: { text, editedAt: new Date(), firstDigest } });
  });
  return showOwnPost(context, post, author);
}

/** Erases the content. Timelines keep the id, which reads then pass over. */
export async function deletePost(
  context: Context,
  publicId: string,
): Promise<{ deletedId: string; author: Account | null }> {
  if (context.caller.isStaff) await requireStaffWriter(context);
  const key = context.caller.isStaff
    ? parsePostId(publicId)
    : await ownKey(context, await requireWriter(context), publicId);
  if (!key) throw noSuchPost();
  await context.platform.db.transaction(async (tx) => {
    const where = { authorId_id: key };
    await lockPosts(tx, key.authorId);
    const post = await tx.prisma.post.findUnique({ where });
    if (!post) throw noSuchPost();
    if (post.deletedAt) return;
    await tx.prisma.post.update({
      where,
      data: { text: '', mediaIds: [], firstDigest: null, deletedAt: new Date() },
    });
    await addToPostCount(tx, key.authorId, -1);
  });
  return { deletedId: publicId, author: await findAccount(context, key.authorId) };
}
