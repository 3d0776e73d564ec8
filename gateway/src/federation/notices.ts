// Apollo Gateway cannot run subscriptions. The gateway subscribes to a subgraph for ids and cursors alone, and runs the
// listener's own selection for each as an ordinary federated query, on Post.feedEdge or Query.inboxEdge.
import {
  allowGroups,
  FairQueue,
  filterMap,
  missedNotices,
  NOTICE_WAIT_MS,
  oncePer,
  type Request,
} from '@fanline/platform';
import { rootFieldsOf, type Executor, type Operation, type Result } from '../executor.ts';
import type { Source } from '../sources/source.ts';
import { argumentsOf, toInboxQuery, toPostQuery } from './notice-query.ts';

const POST_IDS = `subscription ($kinds: [String!], $reposts: Boolean) {
  postAdded(kinds: $kinds, reposts: $reposts) { cursor node { id } } }`;
const ITEM_IDS = 'subscription { inboxItemAdded { node { id } } }';

type Queue = (listener: Request, query: () => Promise<Result | null>) => Promise<Result | null>;

/** The queries of notices run a few at a time, and ordinary requests run in between. No account can take all of the places. */
function newQueue(): Queue {
  const places = new FairQueue<unknown>({ name: 'notices', all: 32, each: 4, isPatient: true });
  return async ({ caller }, query) => {
    const release = await places.take(caller.subject);
    return query().finally(release);
  };
}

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
  const [ownQueries, sharedQueries] = [newQueue(), newQueue()];
  return async (operation, request, runNotice) => {
    const { variables } = operation;
    const query = toPostQuery(operation);
    const sharedAs = isSameForAll(operation) ? query + JSON.stringify(variables) : null;
    const posts = await feed.subscribe(
      { query: POST_IDS, variables: argumentsOf(operation), isSameForAll: true },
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

function subscribeToInbox(activity: Source): Executor['subscribe'] {
  const queue = newQueue();
  return async (operation, request, runNotice) => {
    const query = toInboxQuery(operation);
    const items = await activity.subscribe({ query: ITEM_IDS }, request);
    if (!('next' in items)) return items;
    return filterMap(items, ({ data }) => {
      const { id } = (data as { inboxItemAdded: { node: { id: string } } }).inboxItemAdded.node;
      return queue(request, async () =>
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
