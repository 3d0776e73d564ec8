import {
  batchOf,
  decodeCursor,
  encodeCursor,
  pageSize,
  perRequestByKey,
  recallScroll,
  startScroll,
} from '@fanline/platform';
import type { Connection, Context, PageArgs, Scroll } from '@fanline/platform';
import { BOTTOM, checkFilter, loadShownLess, ofPost, pageOfPosts, publicPostId } from '@fanline/posts';
import type { Filter, FilterArgs, PostEdge, Rule } from '@fanline/posts';
import { gatherCandidates } from './candidates.ts';
import { loadReader } from './reader.ts';
import { forYouOf, NOT_MARKED, reasonNow, type Reason } from './rules.ts';
import { rankCandidates } from './score.ts';
import { packPicks, picksAfter, type PlacedPick } from './scroll.ts';

export type ForYouEdge = PostEdge & { reason: Reason };

const listOf = (readerId: bigint): string => `for-you:${readerId}`;

async function rankAnew(context: Context, readerId: bigint, filter: Filter): Promise<Scroll> {
  const reader = await loadReader(context, readerId, filter);
  const picks = await rankCandidates(context, reader, await gatherCandidates(context, reader));
  return startScroll(context.platform, listOf(readerId), packPicks(picks));
}

const startOnce = perRequestByKey<string, Promise<Scroll>>();

export async function forYouPage(
  context: Context,
  readerId: bigint,
  args: PageArgs & FilterArgs,
): Promise<Connection<ForYouEdge>> {
  // A bad size is refused before the work of ranking.
  pageSize(args);
  const filter = checkFilter(args);
  const [scrollId, place] = args.after == null ? [null, 0n] : decodeCursor('for-you', args.after);
  const [scroll, shownLess] = await Promise.all([
    scrollId === null
      ? startOnce(context, JSON.stringify(filter.kinds), () => rankAnew(context, readerId, filter))
      : recallScroll(context.platform, listOf(readerId), scrollId),
    loadShownLess(context, readerId),
  ]);
  const notShownLess: Rule = { name: 'not shown less', allows: (post) => !shownLess.has(ofPost(post)) };

  const fromHome = new Set<string>();
  const { edges, pageInfo } = await pageOfPosts<PlacedPick>(context, args, {
    ...forYouOf(readerId, filter, (entry) => fromHome.has(publicPostId(entry)), [NOT_MARKED, notShownLess]),
    start: { ...BOTTOM, reason: 'POPULAR', likerId: 0n, place: Number(place) },
    source(after, limit) {
      const picks = picksAfter(scroll, after.place, limit);
      for (const pick of picks) if (pick.reason === 'FOLLOWED') fromHome.add(publicPostId(pick));
      return Promise.resolve(batchOf(picks, limit));
    },
    cursorOf: (pick) => encodeCursor('for-you', scroll.id, pick.place),
  });
  const withReason = async (edge: PostEdge): Promise<ForYouEdge> => ({
    reason: await reasonNow(context, readerId, edge.key as PlacedPick),
    ...edge,
  });
  return { edges: await Promise.all(edges.map(withReason)), pageInfo };
}
