import { batchOf, pageSize, type Connection, type Context, type PageArgs } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import { BOTTOM, parsePostCursor, postCursor } from '../pipeline/key.ts';
import { newestPosts } from '../pipeline/newest.ts';
import { readPosts, toPostPage, type PostEdge, type PostList } from '../pipeline/read.ts';

export async function listPosts(
  context: Context,
  authorId: bigint,
  args: PageArgs,
): Promise<Connection<PostEdge>> {
  const size = pageSize(args);
  const list: PostList = {
    viewer: await viewerOf(context),
    start: parsePostCursor(args.after),
    async source(before, limit) {
      const wanted = { authorIds: [authorId], range: { before, oldest: BOTTOM }, limit };
      return batchOf(await newestPosts(context.platform, wanted, authorId), limit);
    },
    cursorOf: postCursor,
  };
  return toPostPage(await readPosts(context, list, size + 1), size, args);
}
