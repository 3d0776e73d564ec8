// Pages through a list in the order TOP. Its picks are kept as a scroll, which all its readers share.
import {
  badCursor,
  batchOf,
  cursorParts,
  encodeCursor,
  parseId,
  recallScroll,
  startScroll,
  WORK,
} from '@fanline/platform';
import type { Context, Source } from '@fanline/platform';
import { getNamedType, type FieldNode, type GraphQLObjectType, type GraphQLResolveInfo } from 'graphql';
import { collectSubfields } from 'graphql/execution/collectFields.js';
import { keyInText, keyText, TOP, type PostKey } from '../hydration/key.ts';
import type { PostList } from '../pipeline/read.ts';
import { loadPicks, NO_PICKS, parsePicks } from './picks.ts';
import type { Ranking } from './rankings.ts';

/** A place in the ranking would tell how many hidden posts are ahead of it, so a position is only the post. */
interface Position extends PostKey {
  isPick: boolean;
}

const at = (isPick: boolean, { id, authorId }: PostKey): Position => ({ isPick, id, authorId });

/** The id of a scroll that is not in Redis. */
const UNKEPT = 0n;

const CURSORS = new Set(['cursor', 'startCursor', 'endCursor']);

/** Whether the operation asks for a cursor of the page that is being resolved. */
function selectsCursor({
  schema,
  fragments,
  variableValues,
  returnType,
  fieldNodes,
}: GraphQLResolveInfo): boolean {
  const fieldsIn = (type: GraphQLObjectType, nodes: readonly FieldNode[]): (readonly FieldNode[])[] => [
    ...collectSubfields(schema, fragments, variableValues, type, nodes).values(),
  ];
  const page = getNamedType(returnType) as GraphQLObjectType;
  return fieldsIn(page, fieldNodes).some((nodes) => {
    const type = getNamedType(page.getFields()[String(nodes[0]?.name.value)]?.type) as GraphQLObjectType;
    return fieldsIn(type, nodes).some(([field]) => CURSORS.has(String(field?.name.value)));
  });
}

function parseCursor(cursor?: string | null): { scrollId: bigint | null; start: Position } {
  if (cursor == null) return { scrollId: null, start: at(true, TOP) };
  const [scrollId, isPick, id, authorId] = cursorParts('top', cursor, 4).map(parseId);
  if (scrollId == null || isPick == null || id == null || authorId == null) throw badCursor();
  return { scrollId, start: at(isPick === 1n, { id, authorId }) };
}

interface TopPage {
  ranking: Ranking;
  /** The list's key. */
  list: string;
  /** The same list in the order NEWEST, which starts at the key TOP. */
  newest: Source<PostKey>;
  after?: string | null;
  info: GraphQLResolveInfo;
}

async function scrollOf(
  context: Context,
  { ranking, list, info }: TopPage,
  id: bigint | null,
): Promise<{ id: bigint; picks: string | Buffer }> {
  const [{ platform }, name] = [context, `top:${list}`];
  if (id !== null) return id === UNKEPT ? { id, picks: NO_PICKS } : recallScroll(platform, name, id);
  const picks = await loadPicks(ranking, context, list);
  // With no cursor nobody can come back, as when a feed shows two replies under each post.
  if (picks === NO_PICKS || !selectsCursor(info)) return { id: UNKEPT, picks };
  return startScroll(platform, name, Buffer.from(picks), { isShared: true });
}

export async function topFirst(
  context: Context,
  page: TopPage,
): Promise<Pick<PostList<Position>, 'start' | 'cursorOf' | 'source'>> {
  const { scrollId, start } = parseCursor(page.after);
  const scroll = await scrollOf(context, page, scrollId);
  const { above, below, cut: cutText } = parsePicks(String(scroll.picks));
  const [picks, cut] = [[...above, ...below], keyInText(cutText)];
  context.budget.meter.charge(scroll.picks.length * WORK.character);
  const isPastCut = (key: PostKey): boolean => page.ranking.byTime.isNewer(cut, key);
  const some = (texts: string[], from: number, limit: number): Position[] =>
    texts.slice(from, from + limit).map((text) => at(true, keyInText(text)));

  /** How many picks come no later than a position. */
  function picksUpTo(position: Position): number {
    if (position.isPick) return picks.indexOf(keyText(position)) + 1;
    return isPastCut(position) ? picks.length : above.length;
  }

  return {
    start,
    cursorOf: ({ isPick, id, authorId }) => encodeCursor('top', scroll.id, Number(isPick), id, authorId),
    async source(after, limit) {
      const passed = picksUpTo(after);
      const first = some(above, passed, limit);
      if (first.length === limit) return batchOf(first, limit);
      const from = after.isPick ? (passed > above.length ? cut : TOP) : after;
      // The picks are taken out of this batch, so it is a larger one.
      const batch = await page.newest(from, limit + Math.min(limit, picks.length));
      if (!batch) return null;
      const moved = new Set(picks);
      const others = batch.candidates.filter((key) => !moved.has(keyText(key))).map((key) => at(false, key));
      const reachesCut = batch.next === null || isPastCut(batch.next);
      const candidates = [
        ...first,
        ...others.filter((key) => !isPastCut(key)),
        ...(reachesCut ? some(picks, Math.max(passed, above.length), limit) : []),
        ...others.filter(isPastCut),
      ].slice(0, limit);
      return { candidates, next: candidates[limit - 1] ?? (batch.next && at(false, batch.next)) };
    },
  };
}
