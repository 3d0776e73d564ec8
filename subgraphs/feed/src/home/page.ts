// A page of any feed that is newest first.
import { pageSize, perRequestByKey, toConnection } from '@fanline/platform';
import type { Connection, Context, PageArgs } from '@fanline/platform';
import { BOTTOM, checkFilter, parsePostCursor, postCursor, selectedIn, TOP } from '@fanline/posts';
import type { Filter, FilterArgs, FoundPosts, Need, PostEdge, PostKey } from '@fanline/posts';
import type { Space } from '@fanline/users';
import { rank } from '../ranking/rank.ts';

export type FeedEdge = PostEdge & { space?: Space | null; tag?: string | null };

export interface FeedPage extends Connection<FeedEdge> {
  /** The page's `headCursor`. A first page knows it, and any other must read it. */
  head(): string | Promise<string>;
}

interface PagedFeed {
  /** Differs between any two feeds of one request. */
  name: string;
  read: (filter: Filter, before: PostKey, wanted: number, selected?: Need[]) => Promise<FoundPosts>;
}

const headOf = ({ edges }: FoundPosts): string => edges[0]?.cursor ?? postCursor(BOTTOM);

const headOnce = perRequestByKey<string, Promise<string>>();

export async function toFeedPage(
  context: Context,
  args: PageArgs & FilterArgs & { order?: string | null },
  { name, read }: PagedFeed,
): Promise<FeedPage> {
  const [size, filter] = [pageSize(args), checkFilter(args)];
  const found = await read(filter, parsePostCursor(args.after), size + 1, selectedIn(context));
  const page = toConnection(found.edges, size, args, found.stoppedAt);
  // The page's cursors stay those of the order by time.
  if (args.order === 'RANKED') page.edges = await rank(context, page.edges);
  const readHead = (): Promise<string> =>
    headOnce(context, name + JSON.stringify(filter), () => read(filter, TOP, 1).then(headOf));
  return { head: () => (args.after == null ? headOf(found) : readHead()), ...page };
}
