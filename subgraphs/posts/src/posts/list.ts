import { batchOf, type Connection, type Context, type PageArgs } from '@fanline/platform';
import { checkFilter, rulesOf, type FilterArgs } from '../pipeline/filter.ts';
import { BOTTOM, parsePostCursor, postCursor } from '../pipeline/key.ts';
import { newestPosts } from '../pipeline/newest.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';

export function listPosts(
  context: Context,
  authorId: bigint,
  args: PageArgs & FilterArgs,
): Promise<Connection<PostEdge>> {
  const filter = checkFilter(args, { kinds: null, reposts: false, replies: false });
  return pageOfPosts(context, args, {
    rules: rulesOf(filter),
    start: parsePostCursor(args.after),
    async source(before, limit) {
      const wanted = { authorIds: [authorId], range: { before, oldest: BOTTOM }, limit, filter };
      return batchOf(await newestPosts(context.platform, wanted, authorId), limit);
    },
    cursorOf: postCursor,
  });
}
