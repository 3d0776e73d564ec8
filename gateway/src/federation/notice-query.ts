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

const [TEMPLATE] = parse(`query ($fanlineNoticeId: ID!, $fanlineNoticeCursor: String) {
  post(id: $fanlineNoticeId) { id } feedEdge(cursor: $fanlineNoticeCursor) { cursor } }`).definitions as [
  OperationDefinitionNode,
];
const [POST, EDGE] = TEMPLATE.selectionSet.selections as [FieldNode, FieldNode];

/** The values of the arguments of `postAdded`. Wherever a valid operation names that field, they are the same. */
export function argumentsOf(operation: Operation): Record<string, unknown> {
  const defaults = (operation.definition.variableDefinitions ?? []).map(({ variable, defaultValue }) => [
    variable.name.value,
    defaultValue && valueFromASTUntyped(defaultValue),
  ]);
  const variables = { ...(Object.fromEntries(defaults) as object), ...operation.variables };
  let given: readonly ArgumentNode[] = [];
  visit(alone(operation), {
    Field(field) {
      if (field.name.value === 'postAdded') given = field.arguments ?? [];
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

/** `subscription { postAdded { … } }` becomes `query { post(id) { postAdded: feedEdge { … } } }`. */
export function toQuery({ document, definition: operation }: Operation, isOfRepost: boolean): string {
  const post = { ...POST, selectionSet: operation.selectionSet };
  const query: OperationDefinitionNode = {
    ...operation,
    operation: OperationTypeNode.QUERY,
    variableDefinitions: [...(operation.variableDefinitions ?? []), ...(TEMPLATE.variableDefinitions ?? [])],
    selectionSet: { kind: Kind.SELECTION_SET, selections: [post] },
  };
  const definitions = document.definitions.map((node) => (node === operation ? query : node));
  const own = separateOperations({ ...document, definitions })[operation.name?.value ?? ''] as DocumentNode;
  return print(
    withoutUnusedVariables(
      visit(own, {
        Field: (field) =>
          field.name.value === 'postAdded'
            ? {
                ...field,
                alias: field.alias ?? field.name,
                name: { ...field.name, value: 'feedEdge' },
                arguments: isOfRepost ? EDGE.arguments : [],
              }
            : undefined,
        NamedType: (type) =>
          type.name.value === 'Subscription' ? { ...type, name: { ...type.name, value: 'Post' } } : undefined,
      }),
    ),
  );
}
