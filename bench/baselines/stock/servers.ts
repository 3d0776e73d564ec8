// Stock federation: Apollo Gateway and three Apollo Servers, over HTTP with keep-alive.
import { ApolloGateway, IntrospectAndCompose, RemoteGraphQLDataSource } from '@apollo/gateway';
import { buildSubgraphSchema } from '@apollo/subgraph';
import { timeOfId, type Authenticate, type Caller, type Database } from '@fanline/platform';
import { parsePostId, publicPostId } from '@fanline/posts';
import { parseUserId, publicUserId } from '@fanline/users';
import DataLoader from 'dataloader';
import { parse } from 'graphql';
import { FEED_TYPES, serveApollo, toPage } from './serve.ts';
import { postsByKey, pullKeys, usersById } from './sql.ts';

type Fetch = (ids: readonly string[]) => Promise<{ id: string }[]>;

function serveEntities(port: number, type: string, sdl: string, fetch: Fetch): Promise<void> {
  type Context = { loader: DataLoader<string, object | undefined> };
  const resolvers = {
    [type]: { __resolveReference: ({ id }: { id: string }, { loader }: Context) => loader.load(id) },
  };
  const inOrder = async (ids: readonly string[]): Promise<(object | undefined)[]> => {
    const found = new Map((await fetch(ids)).map((entity) => [entity.id, entity]));
    return ids.map((id) => found.get(id));
  };
  return serveApollo<Context>(
    port,
    { schema: buildSubgraphSchema({ typeDefs: parse(sdl), resolvers }) },
    () => Promise.resolve({ loader: new DataLoader(inOrder) }),
  );
}

export const serveUsers = (port: number, db: Database): Promise<void> =>
  serveEntities(
    port,
    'User',
    'type User @key(fields: "id") { id: ID! handle: String! displayName: String! }',
    async (ids) =>
      (await db.query(usersById, ids.map(parseUserId))).map((user) => ({
        ...user,
        id: publicUserId(user.id),
      })),
  );

export const servePosts = (port: number, db: Database): Promise<void> =>
  serveEntities(
    port,
    'Post',
    'type Post @key(fields: "id") { id: ID! text: String! createdAt: String! author: User! } extend type User @key(fields: "id") { id: ID! @external }',
    async (ids) => {
      const keys = ids.map(parsePostId);
      const rows = await db.query(
        postsByKey,
        keys.map((key) => key?.authorId),
        keys.map((key) => key?.id),
      );
      return rows.map((row) => ({
        id: publicPostId(row),
        text: row.text,
        createdAt: timeOfId(row.id).toISOString(),
        author: { id: publicUserId(row.authorId) },
      }));
    },
  );

export function serveFeed(port: number, db: Database, authenticate: Authenticate): Promise<void> {
  const feed = async (_root: unknown, { first }: { first: number }, caller: unknown): Promise<object> =>
    toPage(await db.query(pullKeys, (caller as Caller).subject, first + 1), first, (key) => ({
      id: publicPostId(key),
    }));
  const typeDefs = parse(`${FEED_TYPES} extend type Post @key(fields: "id") { id: ID! @external }`);
  return serveApollo(
    port,
    { schema: buildSubgraphSchema({ typeDefs, resolvers: { Query: { feed } } }) },
    (authorization) => authenticate({ authorization }),
  );
}

export function serveGateway(port: number, subgraphPorts: string[]): Promise<void> {
  // Without this, the constructor probes cloud metadata addresses.
  process.env.APOLLO_TELEMETRY_DISABLED = 'true';
  const gateway = new ApolloGateway({
    supergraphSdl: new IntrospectAndCompose({
      subgraphs: subgraphPorts.map((at) => ({ name: `at${at}`, url: `http://127.0.0.1:${at}/` })),
    }),
    buildService: ({ url }) =>
      new RemoteGraphQLDataSource({
        url,
        willSendRequest: ({ request, context }) => {
          request.http?.headers.set('authorization', String(context.authorization ?? ''));
        },
      }),
  });
  return serveApollo(port, { gateway }, (authorization) => Promise.resolve({ authorization }));
}
