import { badCursor, batchOf, cursorParts, encodeCursor, END_OF_TIME, parseId } from '@fanline/platform';
import type { Connection, Context, PageArgs, Statement } from '@fanline/platform';
import { TOP, type PostKey } from '../pipeline/key.ts';
import { pageOfPosts, type PostEdge } from '../pipeline/read.ts';
import { checkReactionKind } from './react.ts';

interface Reacted extends PostKey {
  since: Date;
}

const readReacted: Statement<Reacted> = {
  name: 'list-reacted-posts',
  text: `SELECT post_id AS id, author_id AS "authorId", since FROM marks
    WHERE user_id = $1 AND kind = $2 AND since IS NOT NULL AND (since, post_id, author_id) < ($3, $4, $5)
    ORDER BY since DESC, post_id DESC, author_id DESC LIMIT $6`,
};

function parseCursor(cursor: string | null | undefined): Reacted {
  if (cursor == null) return { ...TOP, since: new Date(END_OF_TIME) };
  const [ms, id, authorId] = cursorParts('reacted', cursor, 3).map(parseId);
  if (ms == null || id == null || authorId == null || ms > END_OF_TIME) throw badCursor();
  return { id, authorId, since: new Date(Number(ms)) };
}

export function listReacted(
  context: Context,
  userId: bigint,
  args: PageArgs & { kind?: string | null },
): Promise<Connection<PostEdge>> {
  const { db, config } = context.platform;
  const kind = checkReactionKind(config, args.kind);
  return pageOfPosts<Reacted>(context, args, {
    start: parseCursor(args.after),
    source: async ({ since, id, authorId }, limit) =>
      batchOf(await db.query(readReacted, userId, kind, since, id, authorId, limit), limit),
    cursorOf: ({ since, id, authorId }) => encodeCursor('reacted', since.getTime(), id, authorId),
  });
}
