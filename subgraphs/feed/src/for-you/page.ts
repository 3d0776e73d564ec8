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
import { BOTTOM, pageOfPosts, publicPostId, type PostEdge } from '@fanline/posts';
import { gatherCandidates } from './candidates.ts';
import { forYouOf, reasonNow, type Reason } from './rules.ts';
import { rankCandidates } from './score.ts';
import { packPicks, picksAfter, type PlacedPick } from './scroll.ts';

export type ForYouEdge = PostEdge & { reason: Reason };

const listOf = (readerId: bigint): string => `for-you:${readerId}`;

async function rankAnew(context: Context, readerId: bigint): Promise<Scroll> {
  const picks = await rankCandidates(context, readerId, await gatherCandidates(context, readerId));
  return startScroll(context.platform, listOf(readerId), packPicks(picks));
}

const startOnce = perRequestByKey<bigint, Promise<Scroll>>();

export async function forYouPage(
  context: Context,
  readerId: bigint,
  args: PageArgs,
): Promise<Connection<ForYouEdge>> {
  // A bad size is refused before the work of ranking.
  pageSize(args);
  const [scrollId, place] = args.after == null ? [null, 0n] : decodeCursor('for-you', args.after);
  const scroll = await (scrollId === null
    ? startOnce(context, readerId, () => rankAnew(context, readerId))
    : recallScroll(context.platform, listOf(readerId), scrollId));

  const fromHome = new Set<string>();
  const { edges, pageInfo } = await pageOfPosts<PlacedPick>(context, args, {
    ...forYouOf(readerId, (entry) => fromHome.has(publicPostId(entry))),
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
