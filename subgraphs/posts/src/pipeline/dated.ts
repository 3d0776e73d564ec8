// Lists of posts in the order in which one account did something to them, such as reacting.
import { badCursor, batchOf, cursorParts, encodeCursor, END_OF_TIME, parseId } from '@fanline/platform';
import type { Connection, Context, PageArgs } from '@fanline/platform';
import { TOP, type PostKey } from '../hydration/key.ts';
import { pageOfPosts, type PostEdge } from './read.ts';

/** A post's key, with the time at which the post entered the list. */
export interface DatedPost extends PostKey {
  since: Date;
}

function parseCursor(listName: string, cursor: string | null | undefined): DatedPost {
  if (cursor == null) return { ...TOP, since: new Date(END_OF_TIME) };
  const [ms, id, authorId] = cursorParts(listName, cursor, 3).map(parseId);
  if (ms == null || id == null || authorId == null || ms > END_OF_TIME) throw badCursor();
  return { id, authorId, since: new Date(Number(ms)) };
}

/**
 * A page of such a list, latest first. `read` gives the rows below a position, in descending order of `since`, `id` and
 * `authorId`. The cursors hold `listName`, so that every other list refuses them.
 */
export const pageOfDatedPosts = (
  context: Context,
  args: PageArgs,
  listName: string,
  read: (before: DatedPost, limit: number) => Promise<DatedPost[]>,
): Promise<Connection<PostEdge>> =>
  pageOfPosts<DatedPost>(context, args, {
    start: parseCursor(listName, args.after),
    source: async (before, limit) => batchOf(await read(before, limit), limit),
    cursorOf: ({ since, id, authorId }) => encodeCursor(listName, since.getTime(), id, authorId),
  });
