// The page that an app asks for: all that a post's card shows.
import { send } from './load.ts';
import type { Contender } from './turns.ts';

export const ACCOUNT = '{ id handle displayName }';
export const POST = `{ id text createdAt author ${ACCOUNT} replyCount repostCount reactionCounts { kind count }
  myReactions repostedByMe bookmarkedByMe quoted { id text author ${ACCOUNT} } }`;

/** The selection of a connection. `ofEdge` is what its edges have besides a cursor. */
export const pageOf = (ofEdge = `repostedBy ${ACCOUNT} node ${POST}`): string =>
  `{ edges { cursor ${ofEdge} } pageInfo { hasNextPage endCursor } }`;

/** The body of a request for the real selection of a field of `Query`. */
export const realQuery = (field = 'feed', args = ''): string =>
  JSON.stringify({ query: `{ ${field}(first: 20 ${args}) ${pageOf()} }` });

export const REAL_PAGE = realQuery();

export interface Edge {
  cursor: string;
  repostedBy: { handle: string } | null;
  node: { id: string; text: string };
}

export async function edgesOf({ port }: { port: number }, token: string): Promise<Edge[]> {
  return (JSON.parse(await send(port, token, REAL_PAGE)) as { data: { feed: { edges: Edge[] } } }).data.feed
    .edges;
}

/** Ids and cursors differ between two servers of the same data. */
export const withoutIds = (edges: Edge[]): unknown =>
  JSON.parse(
    JSON.stringify(edges, (key, value: unknown) => (key === 'id' || key === 'cursor' ? undefined : value)),
  );

export async function requireFullPage({ operation }: Contender): Promise<void> {
  const answer = String(await operation(0));
  if (answer.split('"cursor"').length !== 21) throw new Error(`A page is not full: ${answer.slice(0, 300)}`);
}
