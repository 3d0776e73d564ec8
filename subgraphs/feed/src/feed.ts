import { pageSize, toConnection, type Connection, type Context, type PageArgs } from '@fanline/platform';
import {
  BOTTOM,
  isNewer,
  parsePostCursor,
  postCursor,
  toPostEdge,
  TOP,
  type Post,
  type PostEdge,
  type Range,
} from '@fanline/posts';
import { isInFeed, loadEdge, readAsCaller, viewerOf } from '@fanline/users';
import { mergeFeed } from './merge.ts';
import { feedMetrics } from './metrics.ts';
import { pullFeed } from './pull.ts';
import { rank } from './rank.ts';

const MOST_NEW_POSTS = 100;

export interface FeedPage extends Connection<PostEdge> {
  /** Known only on a first page. */
  head: string | null;
}

/** The caller's feed within a range, newest first. */
export function readFeed(context: Context, range: Range, limit: number, withOwn = true): Promise<Post[]> {
  const { platform } = context;
  return readAsCaller(context, async (readerId, subject) => {
    const query = { readerId, subject, range, limit, withOwn };
    const merged = await mergeFeed(platform, query);
    const isFallback = typeof merged === 'string';
    feedMetrics(platform).reads.inc({ source: isFallback ? merged : 'timeline' });
    return isFallback ? pullFeed(platform, query) : merged;
  });
}

const headOf = ([newest]: Post[]): string => postCursor(newest ?? BOTTOM);

export async function feedPage(
  context: Context,
  args: PageArgs & { order?: string | null },
): Promise<FeedPage> {
  const size = pageSize(args);
  const posts = await readFeed(context, { before: parsePostCursor(args.after), oldest: BOTTOM }, size + 1);
  const { edges, pageInfo } = toConnection(posts.map(toPostEdge), size, args);
  return {
    edges: args.order === 'RANKED' ? await rank(context, edges) : edges,
    pageInfo,
    head: args.after == null ? headOf(posts) : null,
  };
}

export const headCursor = async (context: Context): Promise<string> =>
  headOf(await readFeed(context, { before: TOP, oldest: BOTTOM }, 1));

export async function newPostCount(context: Context, since: string): Promise<number> {
  const head = parsePostCursor(since, 'since');
  const posts = await readFeed(context, { before: TOP, oldest: head }, MOST_NEW_POSTS, false);
  return posts.filter((post) => isNewer(post, head)).length;
}

export async function feedEdgeOf(context: Context, post: Post): Promise<PostEdge | null> {
  const { id } = await viewerOf(context);
  if (id === null) return null;
  return isInFeed(post.author, await loadEdge(context, id, post.authorId), Date.now())
    ? toPostEdge(post)
    : null;
}
