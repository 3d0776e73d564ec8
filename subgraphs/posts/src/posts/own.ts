import { Refusal, type Context, type PostRow } from '@fanline/platform';
import type { Account } from '@fanline/users';
import { checkPost } from '../pipeline/read.ts';
import type { Post, VisiblePost } from '../visibility/rules.ts';

export const noSuchPost = (): Refusal => new Refusal('NOT_FOUND', 'No such post');

/** A row that its author has just written, for the mutation's answer. It needs no further read. */
export async function showOwnPost(context: Context, row: PostRow, author: Account): Promise<VisiblePost> {
  const candidate: Post = { ...row, author };
  const post = await checkPost(context, { viewer: { id: author.id, isStaff: false } }, candidate);
  if (!post) throw noSuchPost();
  return post;
}
