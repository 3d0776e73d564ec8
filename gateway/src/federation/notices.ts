// Apollo Gateway cannot run subscriptions. The gateway subscribes to a subgraph for ids and cursors alone, and runs the
// listener's own selection for each as an ordinary federated query, such as on Post.feedEdge.
import {
  allowGroups,
  filterMap,
  missedNotices,
  NOTICE_WAIT_MS,
  oncePer,
  WORK,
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
import { selectedOf, VERSION, versionIn, withoutVersion } from './versions.ts';

/** The fields that can be edited and that the feed subgraph has, so that its check can tell which version it has seen. */
const OF_POST = ['text', 'media { mediaId }', 'editedAt', 'kind', 'data'];
const OF_USER = ['handle', 'displayName', 'bio', 'avatar { mediaId }', 'isPrivate'];
/** Listeners of `postAdded` share no field of Post or User but those, the ones that never change, and counts. */
const SHARED = {
  Post: [
    ...OF_POST,
    'id',
    'author',
    'createdAt',
    'isQuote',
    'isReply',
    'reactionCounts',
    'repostCount',
    'replyCount',
  ],
  User: [...OF_USER, 'id', 'createdAt', 'followerCount', 'followingCount'],
};

/** The selection of an edge's version. Null if a selected field could be edited and leave that the same. */
function versionFor(selected: string[]): string | null {
  for (const [type, fields] of Object.entries(SHARED))
    if (selectedOf(type, fields, selected).length < selected.filter((it) => it.startsWith(`${type}.`)).length)
      return null;
  const profile = selectedOf('User', OF_USER, selected).join(' ');
  const post = `${VERSION}: node { id ${selectedOf('Post', OF_POST, selected).join(' ')}`;
  return profile ? `${post} author { ${profile} } } ${VERSION}By: repostedBy { ${profile} }` : `${post} }`;
}

const postIdsWith = (more: string): string => `subscription ($kinds: [String!], $reposts: Boolean) {
  postAdded(kinds: $kinds, reposts: $reposts) { cursor node { id } ${more} } }`;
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

/** A shared query's notice, if it has no error and is of the version that was checked. */
function ifAsChecked(notice: Result | null, checked: object): Result | null {
  const edges = Object.entries(notice?.data ?? {}) as [string, object | string][];
  const data: Record<string, unknown> = {};
  for (const [name, edge] of edges) {
    if (typeof edge === 'object' && versionIn(edge) !== versionIn(checked)) return null;
    data[name] = typeof edge === 'object' ? withoutVersion(edge) : edge;
  }
  return notice && !notice.errors ? { data } : null;
}

function subscribeToPosts(feed: Source, selections: () => Selections): Executor['subscribe'] {
  const [ownQueries, sharedQueries] = [newQueue(), newQueue()];
  return async (operation, request, runNotice) => {
    const { variables } = operation;
    // A subgraph that runs apart gives each listener a result of its own, and so each runs its own queries.
    const mayShare = feed.isLocal && selections().isSameForAll(operation);
    const version = mayShare ? versionFor(selections().builtInFieldsOf(operation)) : null;
    const ownQuery = toPostQuery(operation);
    const sharedQuery = version === null ? null : toPostQuery(operation, version);
    const sharedAs = sharedQuery + JSON.stringify(variables);
    const posts = await feed.subscribe(
      {
        query: postIdsWith(version ?? ''),
        variables: argumentsOf(operation, 'postAdded'),
        isSameForAll: true,
      },
      request,
    );
    if (!('next' in posts)) return posts;
    return filterMap(sharedQuery === null ? posts : allowGroups(posts), async (checked) => {
      const edge = (checked.data as { postAdded: { cursor: string; node: { id: string } } }).postAdded;
      const checkedAt = performance.now();
      const run = (queue: Queue, query: string): Promise<Result | null> =>
        queue(request, async () => {
          if (performance.now() - checkedAt > NOTICE_WAIT_MS) throw missedNotices();
          const own = { ...variables, fanlineNoticeId: edge.node.id, fanlineNoticeCursor: edge.cursor };
          return toNotice(await runNotice({ query, variables: own }), 'post');
        });
      if (sharedQuery === null) return run(ownQueries, ownQuery);
      const shared = sharedNoticesOf(checked);
      request.share.charge(WORK.key);
      // It runs as its first listener and is charged to them, so a heavy one would make the others wait.
      if (!shared.has(sharedAs) && !request.share.isHeavy)
        shared.set(
          sharedAs,
          run(sharedQueries, sharedQuery).then(
            (notice) => ifAsChecked(notice, edge),
            () => null,
          ),
        );
      // There is none if the post has been edited meanwhile, or has left that one feed.
      return (await shared.get(sharedAs)) ?? run(ownQueries, ownQuery);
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
