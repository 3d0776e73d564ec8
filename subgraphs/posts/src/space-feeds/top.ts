// The order TOP: a scroll of the space's best posts, which all its readers share, and then the rest, newest first.
import {
  badCursor,
  batchOf,
  cursorParts,
  defineRead,
  encodeCursor,
  parseId,
  recallScroll,
  startScroll,
} from '@fanline/platform';
import type { Context, Scroll } from '@fanline/platform';
import { keyInText, keyText, TOP, type PostKey } from '../hydration/key.ts';
import type { PostList } from '../pipeline/read.ts';

const BEST = 500;

/** A place in the ranking would tell how many hidden posts are ahead of it, so a position is only the post. */
interface Position extends PostKey {
  isRanked: boolean;
}

const readBest = defineRead<{ keys: string | null }>({
  name: 'read-best-posts',
  types: { spaceId: 'bigint' },
  text: `SELECT string_agg(author_id || ':' || post_id, ',' ORDER BY score DESC, post_id DESC, author_id DESC) AS keys FROM (
    SELECT * FROM space_scores WHERE space_id = :spaceId AND score > 0
    ORDER BY score DESC, post_id DESC, author_id DESC LIMIT ${BEST}) AS best`,
  ofEach: true,
});

/** A ranking with no post needs no room in Redis. */
const EMPTY: Scroll = { id: 0n, picks: Buffer.alloc(0) };

async function scrollOf({ platform }: Context, spaceId: bigint, id: bigint | null): Promise<Scroll> {
  const list = `top:${spaceId}`;
  if (id !== null) return id === EMPTY.id ? EMPTY : recallScroll(platform, list, id);
  const [row] = await readBest(platform.db, { spaceId });
  return row?.keys ? startScroll(platform, list, Buffer.from(row.keys), { isShared: true }) : EMPTY;
}

function parseCursor(cursor?: string | null): { scrollId: bigint | null; start: Position } {
  if (cursor == null) return { scrollId: null, start: { isRanked: true, ...TOP } };
  const [scrollId, isRanked, id, authorId] = cursorParts('top', cursor, 4).map(parseId);
  if (scrollId == null || isRanked == null || id == null || authorId == null) throw badCursor();
  return { scrollId, start: { isRanked: isRanked === 1n, id, authorId } };
}

/** `newest` is the same list in the order NEWEST. */
export async function topFirst(
  context: Context,
  spaceId: bigint,
  newest: PostList,
  cursor?: string | null,
): Promise<PostList<Position>> {
  const { scrollId, start } = parseCursor(cursor);
  const scroll = await scrollOf(context, spaceId, scrollId);
  const best = scroll === EMPTY ? [] : String(scroll.picks).split(',');
  context.budget.meter.countKeys(best.length);
  const at = (isRanked: boolean, { id, authorId }: PostKey): Position => ({ isRanked, id, authorId });
  return {
    ...newest,
    start,
    cursorOf: ({ isRanked, id, authorId }) => encodeCursor('top', scroll.id, Number(isRanked), id, authorId),
    async source(after, limit) {
      const from = after.isRanked ? best.indexOf(keyText(after)) + 1 : best.length;
      const ranked = best.slice(from, from + limit).map((text) => at(true, keyInText(text)));
      if (ranked.length === limit) return batchOf(ranked, limit);
      const older = await newest.source(after.isRanked ? TOP : after, limit + best.length);
      if (!older) return null;
      const shown = new Set(best);
      const rest = older.candidates.filter((key) => !shown.has(keyText(key))).map((key) => at(false, key));
      return batchOf([...ranked, ...rest].slice(0, limit), limit);
    },
  };
}
