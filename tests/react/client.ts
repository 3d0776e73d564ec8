import { gql } from '@apollo/client';
import { signToken } from '@fanline/platform';
import { onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { Fanline } from '../../react/src/index.ts';

export const POST = gql`
  fragment TestPost on Post {
    id
    text
    editedAt
    myReactions
    reactionCounts {
      kind
      count
    }
  }
`;

/**
 * The account's `Fanline`. `sent` lists its operations' names. A test can set `network` to stand between it and the
 * server: that gets a request's body and the function that sends it.
 */
export function connect(app, { subject }, options = {}) {
  const fanline = new Fanline({
    uri: app.url,
    getToken: () => signToken(app.config, subject),
    webSocketImpl: WebSocket,
    async fetch(url, init) {
      const body = JSON.parse(init.body);
      fanline.sent.push(body.operationName);
      const send = () => fetch(url, init);
      return fanline.network ? fanline.network(body, send) : send();
    },
    ...options,
  });
  onTestFinished(() => fanline.close());
  return Object.assign(fanline, { sent: [] });
}

export const loseAnswer = async (_body, send) => {
  await (await send()).text();
  throw new TypeError('fetch failed');
};

/** Opens a list as a screen does, and waits for its first page. */
export async function show(fanline, query, { variables = {}, isFeed = true } = {}) {
  const pager = fanline.pagers.of({ query, variables, isFeed, list: (data) => data.list }).wake();
  const hide = pager.subscribe(() => {});
  onTestFinished(hide);
  await pager.retry();
  return Object.assign(pager, { hide, nodes: () => pager.state.data.list.edges.map(({ node }) => node) });
}

export const FEED = gql`
  query TestFeed($after: String) {
    list: feed(first: 3, after: $after) {
      edges {
        node {
          ...TestPost
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
  ${POST}
`;

/** A promise with its `resolve`. */
export function gate() {
  let open;
  return Object.assign(new Promise((resolve) => (open = resolve)), { open });
}
