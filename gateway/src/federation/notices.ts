// Apollo Gateway cannot run subscriptions. The gateway subscribes to the feed subgraph for post ids alone, and runs
// the listener's own selection for each as an ordinary federated query on Post.feedEdge.
import { filterMap, missedNotices, NOTICE_WAIT_MS, oncePer } from '@fanline/platform';
import {
  Kind,
  OperationTypeNode,
  parse,
  print,
  separateOperations,
  visit,
  type DocumentNode,
  type FieldNode,
  type OperationDefinitionNode,
} from 'graphql';
import pLimit, { type LimitFunction } from 'p-limit';
import type { Executor, Operation, Result } from '../executor.ts';
import type { Source } from '../sources/source.ts';

const POST_IDS = 'subscription { postAdded { node { id } } }';
// The queries of notices run this many at a time, and ordinary requests run in between.
const NOTICES_AT_ONCE = 32;

const [TEMPLATE] = parse('query ($fanlineNoticeId: ID!) { post(id: $fanlineNoticeId) { id } }')
  .definitions as [OperationDefinitionNode];

/** `subscription { postAdded { … } }` becomes `query { post(id) { postAdded: feedEdge { … } } }`. */
function toQuery(document: DocumentNode, operation: OperationDefinitionNode): string {
  const post = {
    ...(TEMPLATE.selectionSet.selections[0] as FieldNode),
    selectionSet: operation.selectionSet,
  };
  const query: OperationDefinitionNode = {
    ...operation,
    operation: OperationTypeNode.QUERY,
    variableDefinitions: [...(operation.variableDefinitions ?? []), ...(TEMPLATE.variableDefinitions ?? [])],
    selectionSet: { kind: Kind.SELECTION_SET, selections: [post] },
  };
  const definitions = document.definitions.map((node) => (node === operation ? query : node));
  const alone = separateOperations({ ...document, definitions })[operation.name?.value ?? ''] as DocumentNode;
  return print(
    visit(alone, {
      Field: (field) =>
        field.name.value === 'postAdded'
          ? { ...field, alias: field.alias ?? field.name, name: { ...field.name, value: 'feedEdge' } }
          : undefined,
      NamedType: (type) =>
        type.name.value === 'Subscription' ? { ...type, name: { ...type.name, value: 'Post' } } : undefined,
    }),
  );
}

function toNotice({ data, errors }: Result): Result | null {
  const selected = data?.post as Record<string, unknown> | null | undefined;
  if (!selected || Object.values(selected).includes(null)) {
    // With no error, the post has left the feed on its way here.
    if (errors) throw missedNotices();
    return null;
  }
  return {
    data: selected,
    errors: errors?.map((error) => ({ ...error, locations: undefined, path: error.path?.slice(1) })),
  };
}

/** By the text of a query and its variables, the notice for all the listeners to whom the feed has given this very result. */
const sharedNoticesOf = oncePer((_checked: Result) => new Map<string, Promise<Result | null>>());

export function subscribeThroughFeed(
  feed: Source,
  isSameForAll: (operation: Operation) => boolean,
): Executor['subscribe'] {
  const [ownQueries, sharedQueries] = [pLimit(NOTICES_AT_ONCE), pLimit(NOTICES_AT_ONCE)];
  return async (operation, request, runNotice) => {
    const { document, definition, variables } = operation;
    const query = toQuery(document, definition);
    const sharedAs = isSameForAll(operation) ? query + JSON.stringify(variables) : null;
    const posts = await feed.subscribe({ query: POST_IDS, isSameForAll: true }, request);
    if (!('next' in posts)) return posts;
    return filterMap(posts, async (checked) => {
      const { id } = (checked.data as { postAdded: { node: { id: string } } }).postAdded.node;
      const checkedAt = performance.now();
      const run = (limit: LimitFunction): Promise<Result | null> =>
        limit(async () => {
          if (performance.now() - checkedAt > NOTICE_WAIT_MS) throw missedNotices();
          return toNotice(await runNotice({ query, variables: { ...variables, fanlineNoticeId: id } }));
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
