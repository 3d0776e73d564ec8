// Every list of posts is read here: source → hydrate → policy → rank → page.
import { pageSize, toConnection, walk } from '@fanline/platform';
import type { Connection, Context, PageArgs, Source } from '@fanline/platform';
import { viewerOf } from '@fanline/users';
import type { Need } from '../hydration/facts.ts';
import { postCursor, type PostKey } from '../hydration/key.ts';
import { isRow, loadRows } from '../hydration/load.ts';
import { textsOf } from '../hydration/post.ts';
import { readAhead } from '../hydration/read-ahead.ts';
import { needsOf } from '../policy/rule.ts';
import { checkEntries, type Entry, type Reading } from './check.ts';
import { selectedIn } from './selection.ts';

export interface PostEdge extends Entry {
  cursor: string;
}

/** An ordered list of posts. Each position names a post, and may be its loaded row. */
export interface PostList<Position extends PostKey = PostKey> extends Reading {
  start: Position;
  source: Source<Position>;
  /** Without this, a position is a post's key, and has that key's cursor. */
  cursorOf?(position: Position): string;
  /** Set if the caller's own words choose the posts; see `Budget.forOneList`. */
  isSearch?: true;
}

export interface FoundPosts {
  edges: PostEdge[];
  /** The cursor at which the list stopped short, if it did. */
  stoppedAt: string | null;
}

/** The first `wanted` posts of the list that pass its rules. `selected` is what their fields will need. */
export async function readPosts<Position extends PostKey>(
  context: Context,
  list: PostList<Position>,
  wanted: number,
  selected: Need[] = [],
): Promise<FoundPosts> {
  const keep = async (positions: Position[]): Promise<PostEdge[]> => {
    // Most of a batch that is larger than the page will not be shown, so the selected facts wait until the page is known.
    const needs = positions.length > wanted ? [] : selected;
    let candidates: PostKey[] = positions;
    // A source that gives rows has read ahead itself.
    if (list.viewer.id !== null && !positions.some(isRow)) {
      const rows = await loadRows(context, positions);
      candidates = rows.map((row, at) => row ?? (positions[at] as PostKey));
      await readAhead(context, list.viewer.id, candidates.filter(isRow), [
        ...needs,
        ...needsOf(list.rules ?? []),
      ]);
    }
    const entries = await checkEntries(context, list, candidates, needs);
    const edges: PostEdge[] = [];
    for (const [index, position] of positions.entries()) {
      const entry = entries[index];
      if (!entry) continue;
      const { node, repostedBy } = entry;
      edges.push({
        cursor: list.cursorOf?.(position) ?? textsOf((node.repost ?? node).row).cursor,
        key: position,
        node,
        repostedBy,
      });
    }
    return edges;
  };
  const { items, stoppedAt } = await walk(
    list.isSearch ? context.budget.forOneList() : context.budget,
    { start: list.start, source: list.source, keep },
    wanted,
  );
  return { edges: items, stoppedAt: stoppedAt && (list.cursorOf?.(stoppedAt) ?? postCursor(stoppedAt)) };
}

/** A page of the list, with the posts that the caller may see, unless the list has a viewer of its own. */
export async function pageOfPosts<Position extends PostKey>(
  context: Context,
  args: PageArgs,
  list: Omit<PostList<Position>, 'viewer'> & Partial<Reading>,
): Promise<Connection<PostEdge>> {
  const size = pageSize(args);
  const viewer = await viewerOf(context);
  const { edges, stoppedAt } = await readPosts(context, { viewer, ...list }, size + 1, selectedIn(context));
  return toConnection(edges, size, args, stoppedAt);
}
