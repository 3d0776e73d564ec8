// Apollo Gateway cannot run subscriptions. The gateway subscribes to the feed subgraph for post ids alone, and runs
// the listener's own selection for each as an ordinary federated query on Post.feedEdge.
import { filterMap } from '@fanline/platform';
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
import pLimit from 'p-limit';
import type { Executor, Result } from '../executor.ts';
import type { Source } from '../sources/source.ts';

const POST_IDS = 'subscription { postAdded { node { id } } }';
// A post for thousands of sockets goes out this many at a time, and ordinary requests run in between.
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
  // The post left the feed on its way here, or could not be checked.
  if (!selected || Object.values(selected).includes(null)) return null;
  return {
    data: selected,
    errors: errors?.map((error) => ({ ...error, locations: undefined, path: error.path?.slice(1) })),
  };
}

export function subscribeThroughFeed(feed: Source): Executor['subscribe'] {
  const limit = pLimit(NOTICES_AT_ONCE);
  return async ({ document, definition, variables }, request, runNotice) => {
    const query = toQuery(document, definition);
    const posts = await feed.subscribe({ query: POST_IDS }, request);
    if (!('next' in posts)) return posts;
    return filterMap(posts, async ({ data }) => {
      const id = (data?.postAdded as { node?: { id: string } } | undefined)?.node?.id;
      if (!id) return null;
      return toNotice(
        await limit(() => runNotice({ query, variables: { ...variables, fanlineNoticeId: id } })),
      );
    });
  };
}
