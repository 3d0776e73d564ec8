import {
  ApolloClient,
  ApolloLink,
  HttpLink,
  InMemoryCache,
  type FieldMergeFunction,
  type FieldPolicy,
} from '@apollo/client';
import { GraphQLWsLink } from '@apollo/client/link/subscriptions';
import { relayStylePagination } from '@apollo/client/utilities';
import { OperationTypeNode } from 'graphql';
import { createClient } from 'graphql-ws';

const socketEvents = new EventTarget();

/** Notices sent while the socket was closed are lost. Returns the function that stops listening. */
export function onEachConnection(listener: () => void): () => void {
  socketEvents.addEventListener('connected', listener);
  return () => socketEvents.removeEventListener('connected', listener);
}

/** A list turns null when the caller may not see it. Apollo's own policy would go on showing the pages it has. */
function pages(keyArgs?: string[]): FieldPolicy {
  const { merge, ...policy }: FieldPolicy = relayStylePagination(keyArgs);
  return {
    ...policy,
    merge: (existing, incoming, options) =>
      incoming && (merge as FieldMergeFunction)(existing, incoming, options),
  };
}

/** One client for each account, because what a cache holds depends on who asked. */
export function createApolloClient(token: string): ApolloClient {
  const uri = `${location.origin}/graphql`;
  const headers = { authorization: `Bearer ${token}` };
  const socket = createClient({
    url: uri.replace(/^http/, 'ws'),
    connectionParams: headers,
    retryAttempts: Infinity,
    shouldRetry: () => true,
    retryWait: (tries) =>
      new Promise((retry) => setTimeout(retry, Math.min(2 ** tries, 30) * 1000 * Math.random())),
    on: { connected: () => socketEvents.dispatchEvent(new Event('connected')) },
  });
  return new ApolloClient({
    link: ApolloLink.split(
      ({ operationType }) => operationType === OperationTypeNode.SUBSCRIPTION,
      new GraphQLWsLink(socket),
      new HttpLink({ uri, headers }),
    ),
    cache: new InMemoryCache({
      typePolicies: {
        Query: { fields: { feed: pages(['order']), followRequests: pages() } },
        User: { fields: { posts: pages() } },
      },
    }),
    // A view asks again when it opens, since a block or an unfollow may have taken posts away.
    defaultOptions: { watchQuery: { fetchPolicy: 'network-only', nextFetchPolicy: 'cache-first' } },
    // A count asked for after a notice must not share the answer to one asked for before it.
    queryDeduplication: false,
    devtools: { enabled: false },
  });
}
