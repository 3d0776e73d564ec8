import { Refusal, type Context } from '@fanline/platform';
import {
  findVisibleAccount,
  publicUserId,
  requireStaffWriter,
  requireWriter,
  type Account,
} from '@fanline/users';
import { checkContent, digestOf } from './content.ts';
import { addToPostCount } from './count.ts';
import { parsePostId, type PostKey } from './key.ts';
import { findVisiblePost, type Post } from './post.ts';

const noPost = (): Refusal => new Refusal('NOT_FOUND', 'No such post');

/** Another's post is FORBIDDEN only if the caller can see it; otherwise the answer would reveal it. */
async function ownKey(context: Context, writer: Account, publicId: string): Promise<PostKey> {
  const key = parsePostId(publicId);
  if (key?.authorId === writer.id) return key;
  throw (await findVisiblePost(context, publicId))
    ? new Refusal('FORBIDDEN', "The post is another account's")
    : noPost();
}

export async function editPost(context: Context, publicId: string, text: string): Promise<Post> {
  const author = await requireWriter(context);
  const where = { authorId_id: await ownKey(context, author, publicId) };
  const post = await context.platform.db.transaction(async (tx) => {
    await addToPostCount(tx, author.id, 0);
    const before = await tx.post.findUnique({ where });
    if (!before || before.deletedAt) throw noPost();
    checkContent({ ...before, text });
    if (text === before.text) return before;
    const firstDigest = before.clientId === null ? null : (before.firstDigest ?? digestOf(before));
    return tx.post.update({ where, data: { text, editedAt: new Date(), firstDigest } });
  });
  return { ...post, author };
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
  if (!key) throw noPost();
  await context.platform.db.transaction(async (tx) => {
    const where = { authorId_id: key };
    await addToPostCount(tx, key.authorId, 0);
    const post = await tx.post.findUnique({ where });
    if (!post) throw noPost();
    if (post.deletedAt) return;
    await tx.post.update({
      where,
      data: { text: '', mediaIds: [], firstDigest: null, deletedAt: new Date() },
    });
    await addToPostCount(tx, key.authorId, -1);
  });
  return { deletedId: publicId, author: await findVisibleAccount(context, publicUserId(key.authorId)) };
}
