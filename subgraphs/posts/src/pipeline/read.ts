// Every post reaches a caller through this file: source → load → rules → rank → page.
import { pageSize, toConnection, walk } from '@fanline/platform';
import type { Connection, Context, PageArgs, Source } from '@fanline/platform';
import { viewerOf, type Account, type Viewer } from '@fanline/users';
import {
  canSeePost,
  refusalOf,
  type Facts,
  type PostRefusal,
  type Rule,
  type VisiblePost,
} from '../visibility/rules.ts';
import { parsePostId, type PostKey } from './key.ts';
import { allOf, loadForRules } from './load.ts';

/** A post's place in a list. `key` is the post's own, unless it is there as a repost. */
export interface Entry {
  key: PostKey;
  node: VisiblePost;
  repostedBy: Account | null;
}

export interface PostEdge extends Entry {
  cursor: string;
}

/** Whom posts are checked for, and by which rules besides `canSeePost`. */
export interface Reading {
  viewer: Viewer;
  rules?: Rule[];
}

/** An ordered list of posts. Each position names a post, and may be a loaded Post. */
export interface PostList<Position extends PostKey = PostKey> extends Reading {
  start: Position;
  source: Source<Position>;
  cursorOf(position: Position): string;
  /** Set if the caller's own words choose the posts; see `Budget.forOneList`. */
  isSearch?: true;
}

export interface FoundPosts {
  edges: PostEdge[];
  /** The cursor at which the list stopped short, if it did. */
  stoppedAt: string | null;
}

/** The first of the rules that leaves the post out, if one does. */
function ruleAgainst(
  context: Context,
  post: VisiblePost,
  facts: Facts,
  rules: Rule[],
): Rule | null | Promise<Rule | null> {
  for (const [index, rule] of rules.entries()) {
    const loading = rule.load?.(context, post, facts);
    if (loading instanceof Promise)
      return loading.then((loaded) =>
        rule.allows(post, facts, loaded) ? ruleAgainst(context, post, facts, rules.slice(index + 1)) : rule,
      );
    if (!rule.allows(post, facts, loading)) return rule;
  }
  return null;
}

/** Takes candidates through load and rules. It gives null for each that does not exist or that a rule leaves out. */
export async function checkEntries(
  context: Context,
  { viewer, rules = [] }: Reading,
  candidates: PostKey[],
): Promise<(Entry | null)[]> {
  return allOf(
    (await loadForRules(context, viewer, candidates)).map((loaded, index) => {
      if (!loaded) return null;
      const { post, facts } = loaded;
      if (!canSeePost(post, facts)) return null;
      const entry = { key: candidates[index] as PostKey, node: post, repostedBy: facts.repost?.by ?? null };
      const against = ruleAgainst(context, post, facts, rules);
      if (against instanceof Promise) return against.then((rule) => (rule ? null : entry));
      return against ? null : entry;
    }),
  );
}

/** The name of the rule by which `checkEntries` leaves the candidate out; null if it does not. */
export async function whyLeftOut(
  context: Context,
  { viewer, rules = [] }: Reading,
  candidate: PostKey,
): Promise<string | null> {
  const [loaded] = await loadForRules(context, viewer, [candidate]);
  if (!loaded) return 'not deleted' satisfies PostRefusal;
  const { post, facts } = loaded;
  if (!canSeePost(post, facts)) return refusalOf(post, facts);
  return (await ruleAgainst(context, post, facts, rules))?.name ?? null;
}

/** Null unless the viewer may see the post. The key of a repost's row names no post. */
export async function checkPost(
  context: Context,
  viewer: Viewer,
  candidate: PostKey | null,
): Promise<VisiblePost | null> {
  const [entry] = candidate ? await checkEntries(context, { viewer }, [candidate]) : [];
  return entry && !entry.repostedBy ? entry.node : null;
}

/** Null unless the caller may see the post. */
export const findPostByKey = async (context: Context, key: PostKey | null): Promise<VisiblePost | null> =>
  key && checkPost(context, await viewerOf(context), key);

export const findPost = (context: Context, publicId: string): Promise<VisiblePost | null> =>
  findPostByKey(context, parsePostId(publicId));

/** The first `wanted` posts of the list that pass its rules. */
export async function readPosts<Position extends PostKey>(
  context: Context,
  list: PostList<Position>,
  wanted: number,
): Promise<FoundPosts> {
  const keep = async (positions: Position[]): Promise<PostEdge[]> => {
    const entries = await checkEntries(context, list, positions);
    const edges: PostEdge[] = [];
    for (const [index, position] of positions.entries()) {
      const entry = entries[index];
      if (entry)
        edges.push({
          cursor: list.cursorOf(position),
          key: entry.key,
          node: entry.node,
          repostedBy: entry.repostedBy,
        });
    }
    return edges;
  };
  const { items, stoppedAt } = await walk(
    list.isSearch ? context.budget.forOneList() : context.budget,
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

/** A page of the list, with the posts that the caller may see. */
export async function pageOfPosts<Position extends PostKey>(
  context: Context,
  args: PageArgs,
  list: Omit<PostList<Position>, 'viewer'>,
): Promise<Connection<PostEdge>> {
  const size = pageSize(args);
  const viewer = await viewerOf(context);
  return toPostPage(await readPosts(context, { ...list, viewer }, size + 1), size, args);
}
