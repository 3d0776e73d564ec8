// Apollo Gateway cannot run subscriptions. The gateway subscribes to a subgraph for ids and cursors alone, and runs the
// listener's own selection for each as an ordinary federated query, such as on Post.feedEdge.
import {
  allowGroups,
  filterMap,
  missedNotices,
  NOTICE_WAIT_MS,
  oncePer,
  type Runtime,
  type SubgraphName,
} from '@fanline/platform';
import { print } from 'graphql';
import { alone } from '../compiled/conditions.ts';
import type { Selections } from '../compiled/whole-schema.ts';
import { rootFieldsOf, type Executor, type Operation, type Result } from '../executor.ts';
import { gatewayMetrics } from '../metrics.ts';
import type { Source } from '../sources/source.ts';
import { argumentsOf, toInboxQuery, toPostQuery, toUserQuery } from './notice-query.ts';
import { newQueue, type Queue } from './notice-queue.ts';
import { subscribeToChanges } from './post-changes.ts';

const POST_IDS = `subscription ($kinds: [String!], $reposts: Boolean) {
  postAdded(kinds: $kinds, reposts: $reposts) { cursor node { id } } }`;
const ITEM_IDS = 'subscription { notice: inboxItemAdded { node { id } } }';
const USER_IDS = 'subscription { notice: relationshipChanged { id } }';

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

function subscribeToPosts(feed: Source, selections: () => Selections): Executor['subscribe'] {
  const [ownQueries, sharedQueries] = [newQueue(), newQueue()];
  return async (operation, request, runNotice) => {
    const { variables } = operation;
    const query = toPostQuery(operation);
    const sharedAs = selections().isSameForAll(operation) ? query + JSON.stringify(variables) : null;
    const posts = await feed.subscribe(
      { query: POST_IDS, variables: argumentsOf(operation, 'postAdded'), isSameForAll: true },
      request,
    );
    if (!('next' in posts)) return posts;
    // A subgraph that runs apart gives each listener a result of its own, and so each runs its own queries.
    return filterMap(sharedAs !== null && feed.isLocal ? allowGroups(posts) : posts, async (checked) => {
      const { cursor, node } = (checked.data as { postAdded: { cursor: string; node: { id: string } } })
        .postAdded;
      const checkedAt = performance.now();
      const run = (queue: Queue): Promise<Result | null> =>
        queue(request, async () => {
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

/** `ids` is a subscription whose `notice` has an id, or a node with one. */
function subscribeById(
  source: Source,
  ids: string,
  toQuery: (operation: Operation) => string,
): Executor['subscribe'] {
  const queue = newQueue();
  return async (operation, request, runNotice) => {
    const query = toQuery(operation);
    const items = await source.subscribe({ query: ids }, request);
    if (!('next' in items)) return items;
    return filterMap(items, ({ data }) => {
      const { notice } = data as { notice: { id?: string; node?: { id: string } } };
      const { id } = notice.node ?? notice;
      return queue(request, async () =>
        toNotice(await runNotice({ query, variables: { ...operation.variables, fanlineNoticeId: id } })),
      );
    });
  };
}

export function subscribeThrough(
  runtime: Runtime,
  { users, posts, feed, activity }: Record<SubgraphName, Source>,
  selections: () => Selections,
): Executor['subscribe'] {
  const counted =
    (field: string, subscribe: Executor['subscribe']): Executor['subscribe'] =>
    async (...given) => {
      const results = await subscribe(...given);
      if (!('next' in results)) return results;
      const gauge = gatewayMetrics(runtime).changeListeners.labels({ field });
      gauge.inc();
      return filterMap(
        results,
        (result) => result,
        () => gauge.dec(),
      );
    };
  const toChanges: Record<string, Executor['subscribe']> = {
    postChanged: subscribeToChanges(posts, selections),
    relationshipChanged: subscribeById(users, USER_IDS, toUserQuery),
    // All the fields of InboxState are the activity subgraph's.
    inboxChanged: (operation, request) =>
      activity.subscribe({ query: print(alone(operation)), variables: operation.variables }, request),
  };
  const toPosts = subscribeToPosts(feed, selections);
  const toInbox = subscribeById(activity, ITEM_IDS, toInboxQuery);
  return (operation, ...rest) => {
    const [field = ''] = rootFieldsOf(operation);
    const toChange = toChanges[field];
    if (toChange) return counted(field, toChange)(operation, ...rest);
    return (field === 'inboxItemAdded' ? toInbox : toPosts)(operation, ...rest);
  };
}
