import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  messageOf,
  oncePer,
  pause,
  timeOfId,
  UsageError,
  type Context,
  type Platform,
  type Runtime,
} from '@fanline/platform';
import { publicPostId, type PostEdge } from '@fanline/posts';
import { publicUserId } from '@fanline/users';
import { Counter } from 'prom-client';

const DEADLINE_MS = 50;

export const rankerFailures = oncePer(
  ({ metrics }: Platform) =>
    new Counter({
      name: 'fanline_ranker_failures_total',
      help: 'RANKED pages that were served newest first.',
      registers: [metrics],
    }),
);

/** Ids are those of the GraphQL API. */
export interface RankedPost {
  id: string;
  authorId: string;
  text: string;
  mediaIds: string[];
  kind: string;
  createdAt: Date;
  /** The reposter's id, if the post is here as a repost. */
  repostedById: string | null;
}

export interface Ranker {
  /** Gets one page, newest first, and returns the same posts in the order to show them. */
  rank(posts: RankedPost[], reader: { subject: string }): RankedPost[] | Promise<RankedPost[]>;
}

/** Every author's first post comes before anyone's second, and so on. */
const takeTurns: Ranker = {
  rank(posts) {
    const seen = new Map<string, number>();
    const turns = posts.map((post) => {
      const turn = seen.get(post.authorId) ?? 0;
      seen.set(post.authorId, turn + 1);
      return { post, turn };
    });
    return turns.toSorted((a, b) => a.turn - b.turn).map(({ post }) => post);
  },
};

export const loadRanker = oncePer(async ({ config }: Runtime): Promise<Ranker> => {
  if (!config.RANKER) return takeTurns;
  const loaded = (await import(pathToFileURL(resolve(config.RANKER)).href).catch((error: unknown) => {
    throw new UsageError(`RANKER: ${messageOf(error)}`);
  })) as { default?: Partial<Ranker> };
  if (typeof loaded.default?.rank !== 'function')
    throw new UsageError('RANKER: the default export needs a rank function');
  return loaded.default as Ranker;
});

async function rankInTime(context: Context, edges: PostEdge[]): Promise<PostEdge[]> {
  const ranker = await loadRanker(context.platform);
  // The ranker gets copies and only their ids are read back, so it cannot change what is shown.
  const posts = edges.map(({ node, repostedBy }) => ({
    id: publicPostId(node),
    authorId: publicUserId(node.authorId),
    text: node.text,
    mediaIds: [...node.mediaIds],
    kind: node.kind,
    createdAt: timeOfId(node.id),
    repostedById: repostedBy && publicUserId(repostedBy.id),
  }));
  const startedAt = performance.now();
  const ranked = await Promise.race([
    ranker.rank(posts, { subject: context.caller.subject ?? '' }),
    pause(DEADLINE_MS).then(() => null),
  ]);
  if (ranked === null || (ranker !== takeTurns && performance.now() - startedAt > DEADLINE_MS)) {
    throw new Error(`The ranker took over ${DEADLINE_MS} ms`);
  }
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
    rankerFailures(context.platform).inc();
    context.log.warn({ err }, 'served a page unranked');
    return edges;
  });
}
