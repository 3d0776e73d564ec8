import type { Connection, Context, PageArgs, Statement } from '@fanline/platform';
import { pageOfDatedPosts, type DatedPost } from '../pipeline/dated.ts';
import type { PostEdge } from '../pipeline/read.ts';
import { checkReactionKind } from './kinds.ts';

const readReacted: Statement<DatedPost> = {
  name: 'list-reacted-posts',
  text: `SELECT post_id AS id, author_id AS "authorId", since FROM marks
    WHERE user_id = $1 AND kind = $2 AND since IS NOT NULL AND (since, post_id, author_id) < ($3, $4, $5)
    ORDER BY since DESC, post_id DESC, author_id DESC LIMIT $6`,
};

export function listReacted(
  context: Context,
  userId: bigint,
  args: PageArgs & { kind?: string | null },
): Promise<Connection<PostEdge>> {
  const { db, config } = context.platform;
  const kind = checkReactionKind(config, args.kind);
  return pageOfDatedPosts(context, args, 'reacted', ({ since, id, authorId }, limit) =>
    db.query(readReacted, userId, kind, since, id, authorId, limit),
  );
}
