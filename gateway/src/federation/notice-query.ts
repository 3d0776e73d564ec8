// Turns a listener's subscription into the query that answers one of its notices.
import {
  Kind,
  OperationTypeNode,
  parse,
  print,
  separateOperations,
  valueFromASTUntyped,
  visit,
} from 'graphql';
import type { ArgumentNode, DocumentNode, FieldNode, OperationDefinitionNode } from 'graphql';
import { alone } from '../compiled/conditions.ts';
import type { Operation } from '../executor.ts';

const [TEMPLATE] =
  parse(`query ($fanlineNoticeId: ID!, $fanlineNoticeIds: [ID!]!, $fanlineNoticeCursor: String) {
  post(id: $fanlineNoticeId) { id } feedEdge(cursor: $fanlineNoticeCursor) { cursor } inboxEdge(id: $fanlineNoticeId) { cursor }
  user(id: $fanlineNoticeId) { id } postChanges(ids: $fanlineNoticeIds) { id } }`).definitions as [
    OperationDefinitionNode,
  ];
const fieldOf = (name: string): FieldNode =>
  (TEMPLATE.selectionSet.selections as FieldNode[]).find((field) => field.name.value === name) as FieldNode;

/** The values of the arguments of the field `subscribed`. Wherever a valid operation names that field, they are the same. */
export function argumentsOf(operation: Operation, subscribed: string): Record<string, unknown> {
  const defaults = (operation.definition.variableDefinitions ?? []).map(({ variable, defaultValue }) => [
    variable.name.value,
    defaultValue && valueFromASTUntyped(defaultValue),
  ]);
  const variables = { ...(Object.fromEntries(defaults) as object), ...operation.variables };
  let given: readonly ArgumentNode[] = [];
  visit(alone(operation), {
    Field(field) {
      if (field.name.value === subscribed) given = field.arguments ?? [];
    },
  });
  return Object.fromEntries(
    given.map(({ name, value }) => [name.value, valueFromASTUntyped(value, variables)]),
  );
}

/** An operation is invalid if it declares a variable and does not use it. */
function withoutUnusedVariables(document: DocumentNode): DocumentNode {
  const used = new Set<string>();
  visit(document, { VariableDefinition: () => false, Variable: ({ name }) => void used.add(name.value) });
  return visit(document, {
    VariableDefinition: ({ variable }) => (used.has(variable.name.value) ? undefined : null),
  });
}

interface Replacement {
  subscribed: string;
  field: string;
  parent?: 'Query' | 'Post';
  /** Selected besides the listener's own fields. */
  more?: string;
}

/** The subscription as a query in which `field` stands for the field `subscribed`: at the root, or under `Query.post`. */
function toQuery(
  { document, definition: operation }: Operation,
  { subscribed, field, parent = 'Query', more }: Replacement,
): string {
  const { name, arguments: args } = fieldOf(field);
  const added = more
    ? (parse(`{ ${more} }`).definitions[0] as OperationDefinitionNode).selectionSet.selections
    : [];
  const post = { ...fieldOf('post'), selectionSet: operation.selectionSet };
  const query: OperationDefinitionNode = {
    ...operation,
    operation: OperationTypeNode.QUERY,
    variableDefinitions: [...(operation.variableDefinitions ?? []), ...(TEMPLATE.variableDefinitions ?? [])],
    selectionSet:
      parent === 'Post' ? { kind: Kind.SELECTION_SET, selections: [post] } : operation.selectionSet,
  };
  const definitions = document.definitions.map((node) => (node === operation ? query : node));
  const own = separateOperations({ ...document, definitions })[operation.name?.value ?? ''] as DocumentNode;
  return print(
    withoutUnusedVariables(
      visit(own, {
        Field: (node) =>
          node.name.value === subscribed
            ? {
                ...node,
                alias: node.alias ?? node.name,
                name,
                arguments: args,
                selectionSet: {
                  kind: Kind.SELECTION_SET,
                  selections: [...(node.selectionSet?.selections ?? []), ...added],
                },
              }
            : undefined,
        NamedType: (type) =>
          type.name.value === 'Subscription' ? { ...type, name: { ...type.name, value: parent } } : undefined,
      }),
    ),
  );
}

/** `subscription { postAdded { … } }` becomes `query { post(id) { postAdded: feedEdge { … more } } }`. */
export const toPostQuery = (operation: Operation, more?: string): string =>
  toQuery(operation, { subscribed: 'postAdded', field: 'feedEdge', parent: 'Post', more });

/** `subscription { inboxItemAdded { … } }` becomes `query { inboxItemAdded: inboxEdge(id) { … } }`. */
export const toInboxQuery = (operation: Operation): string =>
  toQuery(operation, { subscribed: 'inboxItemAdded', field: 'inboxEdge' });

export const toUserQuery = (operation: Operation): string =>
  toQuery(operation, { subscribed: 'relationshipChanged', field: 'user' });

/** `subscription { postChanged { … } }` becomes `query { postChanged: postChanges(ids) { … more } }`. */
export const toChangesQuery = (operation: Operation, more: string): string =>
  toQuery(operation, { subscribed: 'postChanged', field: 'postChanges', more });

/** Those of the subscription's variables that one of these queries still declares. */
export const variablesOf = (query: string, { variables }: Operation): Record<string, unknown> =>
  Object.fromEntries(Object.entries(variables).filter(([name]) => query.includes(`$${name}:`)));
