import { timeOfId, type Context } from '@fanline/platform';
import { publicPostId, type PostEdge, type VisiblePost } from '@fanline/posts';
import { publicUserId } from '@fanline/users';
import { inTime, loadRanker, reportFailure } from './ranker.ts';

/** Ids are those of the GraphQL API. */
export interface RankedPost {
  id: string;
  authorId: string;
  text: string;
  mediaIds: string[];
  kind: string;
  createdAt: Date;
}

/** A ranker gets copies, so it cannot change what is shown. */
export const toRankedPost = (post: VisiblePost): RankedPost => ({
  id: publicPostId(post),
  authorId: publicUserId(post.authorId),
  text: post.text,
  mediaIds: [...post.mediaIds],
  kind: post.kind,
  createdAt: timeOfId(post.id),
});

/** Every author's first post comes before anyone's second, and so on. */
function takeTurns(edges: PostEdge[]): PostEdge[] {
  const seen = new Map<bigint, number>();
  const turns = edges.map((edge) => {
    const turn = seen.get(edge.node.authorId) ?? 0;
    seen.set(edge.node.authorId, turn + 1);
    return { edge, turn };
  });
  return turns.toSorted((a, b) => a.turn - b.turn).map(({ edge }) => edge);
}

async function rankInTime(context: Context, edges: PostEdge[]): Promise<PostEdge[]> {
  const ranker = await loadRanker(context.platform);
  if (!ranker.rank) return takeTurns(edges);
  const posts = edges.map(({ node, repostedBy }) => ({
    ...toRankedPost(node),
    repostedById: repostedBy && publicUserId(repostedBy.id),
  }));
  const ranked = (await inTime(() =>
    ranker.rank?.(posts, { subject: context.caller.subject ?? '' }),
  )) as RankedPost[];
  // A page can have one post twice, if a repost came over a day later. The newer edge then takes the earlier place.
  const byId = new Map<string, PostEdge[]>();
  for (const edge of edges)
    byId.set(publicPostId(edge.node), [...(byId.get(publicPostId(edge.node)) ?? []), edge]);
  const ordered = ranked.flatMap((post) => byId.get(post.id)?.shift() ?? []);
  if (ranked.length !== edges.length || ordered.length !== edges.length)
    throw new Error('The ranker returned other posts');
  return ordered;
}

/** Puts one page in the ranker's order. If the ranker fails in any way, the page stays newest first. */
export function rank(context: Context, edges: PostEdge[]): Promise<PostEdge[]> {
  return rankInTime(context, edges).catch((err: unknown) => {
    reportFailure(context, err, 'served a page unranked');
    return edges;
  });
}
