// Every post reaches a caller through this file: source → load → rules → rank → page.
import { toConnection, walk } from '@fanline/platform';
import type { Connection, Context, PageArgs, Source } from '@fanline/platform';
import { viewerOf, type Viewer } from '@fanline/users';
import { canSeePost, type Rule, type VisiblePost } from '../visibility/rules.ts';
import { parsePostId, type PostKey } from './key.ts';
import { loadForRules } from './load.ts';

export interface PostEdge {
  cursor: string;
  node: VisiblePost;
}

/** Whom posts are checked for, and by which rules besides `canSeePost`. */
export interface Reading {
  viewer: Viewer;
  rules?: Rule[];
}

/** An ordered list of posts. Each entry names a post, and is also a position in the list. It may be a loaded Post. */
export interface PostList<Entry extends PostKey = PostKey> extends Reading {
  start: Entry;
  source: Source<Entry>;
  cursorOf(entry: Entry): string;
}

export interface FoundPosts {
  edges: PostEdge[];
  /** The cursor at which the list stopped short, if it did. */
  stoppedAt: string | null;
}

/** Takes candidates through load and rules. It gives null for each that does not exist or that a rule leaves out. */
async function checkPosts(
  context: Context,
  { viewer, rules = [] }: Reading,
  candidates: PostKey[],
): Promise<(VisiblePost | null)[]> {
  return (await loadForRules(context, viewer, candidates)).map(({ post, facts }) =>
    post && canSeePost(post, facts) && rules.every((rule) => rule.allows(post, facts)) ? post : null,
  );
}

export const checkPost = async (
  context: Context,
  reading: Reading,
  candidate: PostKey,
): Promise<VisiblePost | null> => (await checkPosts(context, reading, [candidate]))[0] ?? null;

/** Null unless the caller may see the post. */
export async function findPost(context: Context, publicId: string): Promise<VisiblePost | null> {
  const key = parsePostId(publicId);
  return key && checkPost(context, { viewer: await viewerOf(context) }, key);
}

/** The first `wanted` posts of the list that pass its rules. */
export async function readPosts<Entry extends PostKey>(
  context: Context,
  list: PostList<Entry>,
  wanted: number,
): Promise<FoundPosts> {
  const keep = async (entries: Entry[]): Promise<PostEdge[]> => {
    const nodes = await checkPosts(context, list, entries);
    const edges: PostEdge[] = [];
    for (const [index, entry] of entries.entries()) {
      const node = nodes[index];
      if (node) edges.push({ cursor: list.cursorOf(entry), node });
    }
    return edges;
  };
  const { items, stoppedAt } = await walk(
    context.budget,
    { start: list.start, source: list.source, keep },
    wanted,
  );
  return { edges: items, stoppedAt: stoppedAt && list.cursorOf(stoppedAt) };
}

/** Makes a page from a read of `size + 1` posts. `rank` may reorder its edges; the page's cursors stay the list's own. */
export async function toPostPage(
  { edges, stoppedAt }: FoundPosts,
  size: number,
  args: PageArgs,
  rank?: (edges: PostEdge[]) => Promise<PostEdge[]>,
): Promise<Connection<PostEdge>> {
  const page = toConnection(edges, size, args, stoppedAt);
  return rank ? { ...page, edges: await rank(page.edges) } : page;
}
