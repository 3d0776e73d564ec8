import { oncePer, pageSize, perRequest } from '@fanline/platform';
import type { Connection, Context, PageArgs, Platform } from '@fanline/platform';
import { BOTTOM, checkPost, isNewer, parsePostCursor, postCursor, toPostPage, TOP } from '@fanline/posts';
import type { FoundPosts, PostEdge, PostKey, Range } from '@fanline/posts';
import { readAsCaller, viewerOf } from '@fanline/users';
import { Counter } from 'prom-client';
import { rank } from '../ranking/rank.ts';
import { readFromPostgres } from './from-postgres.ts';
import { readFromTimeline } from './from-timeline.ts';
import { homeOf } from './rules.ts';

const MOST_NEW_POSTS = 100;

export interface FeedPage extends Connection<PostEdge> {
  /** The page's `headCursor`, if it is a first page. Any other must read it. */
  head: string | null;
}

export const feedReads = oncePer(
  ({ metrics }: Platform) =>
    new Counter({
      name: 'fanline_feed_reads_total',
      help: 'Feed pages by what served them: the timeline, or SQL for the named reason.',
      labelNames: ['source'],
      registers: [metrics],
    }),
);

/** The caller's feed within a range, newest first. */
export function readFeed(
  context: Context,
  range: Range,
  wanted: number,
  withOwn = true,
): Promise<FoundPosts> {
  return readAsCaller(context, async (readerId, subject) => {
    const query = { readerId, subject, range, wanted, withOwn };
    const found = await readFromTimeline(context, query);
    const isFallback = typeof found === 'string';
    feedReads(context.platform).inc({ source: isFallback ? found : 'timeline' });
    return isFallback ? readFromPostgres(context, query) : found;
  });
}

const headOf = ({ edges }: FoundPosts): string => edges[0]?.cursor ?? postCursor(BOTTOM);

export async function feedPage(
  context: Context,
  args: PageArgs & { order?: string | null },
): Promise<FeedPage> {
  const size = pageSize(args);
  const found = await readFeed(context, { before: parsePostCursor(args.after), oldest: BOTTOM }, size + 1);
  const page = await toPostPage(
    found,
    size,
    args,
    args.order === 'RANKED' ? (edges) => rank(context, edges) : undefined,
  );
  return { ...page, head: args.after == null ? headOf(found) : null };
}

export const headCursor = perRequest(async (context) =>
  headOf(await readFeed(context, { before: TOP, oldest: BOTTOM }, 1)),
);

export async function newPostCount(context: Context, since: string): Promise<number> {
  const head = parsePostCursor(since, 'since');
  const { edges } = await readFeed(context, { before: TOP, oldest: head }, MOST_NEW_POSTS, false);
  return edges.filter(({ node }) => isNewer(node, head)).length;
}

/** Null unless the post is in the caller's feed. */
export async function feedEdgeOf(context: Context, post: PostKey): Promise<PostEdge | null> {
  const { id } = await viewerOf(context);
  const node = id === null ? null : await checkPost(context, homeOf(id), post);
  return node && { cursor: postCursor(node), node };
}
