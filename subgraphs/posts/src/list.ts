import { pageSize, toConnection, type Connection, type Context, type PageArgs } from '@fanline/platform';
import { BOTTOM, parsePostCursor, postCursor } from './key.ts';
import { newestPosts } from './newest.ts';
import type { Post } from './post.ts';

export interface PostEdge {
  cursor: string;
  node: Post;
}

export const toPostEdge = (node: Post): PostEdge => ({ cursor: postCursor(node), node });

export async function listPosts(
  { platform }: Context,
  authorId: bigint,
  args: PageArgs,
): Promise<Connection<PostEdge>> {
  const size = pageSize(args);
  const posts = await newestPosts(
    platform,
    [authorId],
    { before: parsePostCursor(args.after), oldest: BOTTOM },
    size + 1,
  );
  return toConnection(posts.map(toPostEdge), size, args);
}
