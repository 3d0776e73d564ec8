// A team's own server for the real page, under the executor that the first argument names. It trusts any token.
import { createServer } from 'node:http';
import { ApolloServer, HeaderMap } from '@apollo/server';
import * as disabled from '@apollo/server/plugin/disabled';
import { buildSchema, parse } from 'graphql';
import { compileQuery, type CompiledQuery } from 'graphql-jit';
import { readPage } from './feed.ts';

interface Reader {
  id: string;
}
type Execute = (body: { query: string }, reader: Reader) => Promise<string>;

const schema = buildSchema(`type Query { feed(first: Int, after: String): Feed }
  type Feed { edges: [Edge!]! pageInfo: PageInfo! }
  type PageInfo { hasNextPage: Boolean! endCursor: String }
  type Edge { cursor: String! repostedBy: User node: Post }
  type Post { id: ID! text: String! createdAt: String! author: User! quoted: Post replyCount: Int! repostCount: Int!
    reactionCounts: [ReactionCount!]! myReactions: [String!]! repostedByMe: Boolean! bookmarkedByMe: Boolean! }
  type ReactionCount { kind: String! count: Int! }
  type User { id: ID! handle: String! displayName: String! }`);
for (const field of Object.values(schema.getQueryType()?.getFields() ?? {}))
  field.resolve = (_root, _args, reader: Reader) => readPage(reader.id);

function underJit(): Execute {
  const compiled: Record<string, CompiledQuery> = {};
  return async ({ query }, reader) => {
    const operation = (compiled[query] ??= compileQuery(schema, parse(query)) as CompiledQuery);
    return JSON.stringify(await operation.query(undefined, reader, {}));
  };
}

async function underApollo(): Promise<Execute> {
  const server = new ApolloServer<Reader>({
    schema,
    plugins: [
      disabled.ApolloServerPluginCacheControlDisabled(),
      disabled.ApolloServerPluginInlineTraceDisabled(),
      disabled.ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await server.start();
  const headers = new HeaderMap([['content-type', 'application/json']]);
  return async (body, reader) => {
    const answer = await server.executeHTTPGraphQLRequest({
      httpGraphQLRequest: { method: 'POST', headers, search: '', body },
      context: () => Promise.resolve(reader),
    });
    return (answer.body as { string: string }).string;
  };
}

function readerOf(authorization = ''): Reader {
  const claims = Buffer.from(authorization.split('.')[1] ?? '', 'base64url').toString();
  return { id: (JSON.parse(claims) as { sub: string }).sub };
}

const execute = process.argv[2] === 'apollo' ? await underApollo() : underJit();
createServer((request, response) => {
  let body = '';
  request.setEncoding('utf8').on('data', (chunk: string) => (body += chunk));
  request.on('end', () => {
    void execute(JSON.parse(body) as { query: string }, readerOf(request.headers.authorization)).then(
      (answer) => response.setHeader('content-type', 'application/json').end(answer),
    );
  });
}).listen(Number(process.env.PORT), '127.0.0.1');
