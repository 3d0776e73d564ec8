// Apollo Gateway cannot run subscriptions. The gateway subscribes to a subgraph for ids and cursors alone, and runs the
// listener's own selection for each as an ordinary federated query, on Post.feedEdge or Query.inboxEdge.
import { filterMap, missedNotices, NOTICE_WAIT_MS, oncePer } from '@fanline/platform';
import pLimit, { type LimitFunction } from 'p-limit';
import { rootFieldsOf, type Executor, type Operation, type Result } from '../executor.ts';
import type { Source } from '../sources/source.ts';
import { argumentsOf, toInboxQuery, toPostQuery } from './notice-query.ts';

const POST_IDS = `subscription ($kinds: [String!], $reposts: Boolean) {
  postAdded(kinds: $kinds, reposts: $reposts) { cursor node { id } } }`;
const ITEM_IDS = 'subscription { inboxItemAdded { node { id } } }';

// The queries of notices run this many at a time, and ordinary requests run in between.
const NOTICES_AT_ONCE = 32;

/** `under` is the field of the query that holds the listener's selection, unless that is at its root. */
function toNotice({ data, errors }: Result, under?: string): Result | null {
  const selected = (under ? data?.[under] : data) as Record<string, unknown> | null | undefined;
  if (!selected || Object.values(selected).includes(null)) {
    // With no error, the post has left the feed, or the item the inbox, on its way here.
    if (errors) throw missedNotices();
    return null;
  }
  return {
    data: selected,
    errors: errors?.map((error) => ({
      ...error,
      locations: undefined,
      path: error.path?.slice(under ? 1 : 0),
    })),
  };
}

/** By the text of a query and its variables, the notice for all the listeners to whom the feed has given this very result. */
const sharedNoticesOf = oncePer((_checked: Result) => new Map<string, Promise<Result | null>>());

function subscribeToPosts(
  feed: Source,
  isSameForAll: (operation: Operation) => boolean,
): Executor['subscribe'] {
  const [ownQueries, sharedQueries] = [pLimit(NOTICES_AT_ONCE), pLimit(NOTICES_AT_ONCE)];
  return async (operation, request, runNotice) => {
    const { variables } = operation;
    const query = toPostQuery(operation);
    const sharedAs = isSameForAll(operation) ? query + JSON.stringify(variables) : null;
    const posts = await feed.subscribe(
      { query: POST_IDS, variables: argumentsOf(operation), isSameForAll: true },
      request,
    );
    if (!('next' in posts)) return posts;
    return filterMap(posts, async (checked) => {
      const { cursor, node } = (checked.data as { postAdded: { cursor: string; node: { id: string } } })
        .postAdded;
      const checkedAt = performance.now();
      const run = (limit: LimitFunction): Promise<Result | null> =>
        limit(async () => {
          if (performance.now() - checkedAt > NOTICE_WAIT_MS) throw missedNotices();
          const own = { ...variables, fanlineNoticeId: node.id, fanlineNoticeCursor: cursor };
          return toNotice(await runNotice({ query, variables: own }), 'post');
        });
      if (sharedAs === null) return run(ownQueries);
      const shared = sharedNoticesOf(checked);
      // The first listener's query gives null if the post has left that one feed meanwhile. The others then run their own.
      if (shared.has(sharedAs)) return (await shared.get(sharedAs)) ?? run(ownQueries);
      const first = run(sharedQueries);
      shared.set(
        sharedAs,
        first.catch(() => null),
      );
      return first;
    });
  };
}

function subscribeToInbox(activity: Source): Executor['subscribe'] {
  const limit = pLimit(NOTICES_AT_ONCE);
  return async (operation, request, runNotice) => {
    const query = toInboxQuery(operation);
    const items = await activity.subscribe({ query: ITEM_IDS }, request);
    if (!('next' in items)) return items;
    return filterMap(items, ({ data }) => {
      const { id } = (data as { inboxItemAdded: { node: { id: string } } }).inboxItemAdded.node;
      return limit(async () =>
        toNotice(await runNotice({ query, variables: { ...operation.variables, fanlineNoticeId: id } })),
      );
    });
  };
}

export function subscribeThrough(
  { feed, activity }: { feed: Source; activity: Source },
  isSameForAll: (operation: Operation) => boolean,
): Executor['subscribe'] {
  const [toPosts, toInbox] = [subscribeToPosts(feed, isSameForAll), subscribeToInbox(activity)];
  return (operation, ...rest) =>
    (rootFieldsOf(operation).includes('inboxItemAdded') ? toInbox : toPosts)(operation, ...rest);
}
