import { ApolloServer, type ApolloServerOptions, type BaseContext } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
} from '@apollo/server/plugin/disabled';
import { startStandaloneServer } from '@apollo/server/standalone';
import { postCursor } from '@fanline/posts';
import type { Key } from './sql.ts';

export const FEED_TYPES = `type Query { feed(first: Int!): FeedConnection }
  type FeedConnection { edges: [FeedEdge!]! pageInfo: PageInfo! }
  type FeedEdge { cursor: String! node: Post }
  type PageInfo { hasNextPage: Boolean! endCursor: String }`;

/** `rows` holds one more than the page if there is a next page. */
export function toPage<Row extends Key>(rows: Row[], first: number, toNode: (row: Row) => object): object {
  const edges = rows.slice(0, first).map((row) => ({ cursor: postCursor(row), node: toNode(row) }));
  return { edges, pageInfo: { hasNextPage: rows.length > first, endCursor: edges.at(-1)?.cursor ?? null } };
}

/** The two plugins that would wrap every field are off. */
export async function serveApollo<Context extends BaseContext>(
  port: number,
  options: ApolloServerOptions<Context>,
  context: (authorization?: string) => Promise<Context>,
): Promise<void> {
  const server = new ApolloServer<Context>({
    ...options,
    plugins: [ApolloServerPluginCacheControlDisabled(), ApolloServerPluginInlineTraceDisabled()],
  });
  await startStandaloneServer(server, {
    listen: { host: '127.0.0.1', port },
    context: ({ req }) => context(req.headers.authorization),
  });
}
