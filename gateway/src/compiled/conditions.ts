// graphql-jit applies a condition on one use of a fragment to its later uses too. So it never sees @skip or @include:
// an operation is compiled once for each set of values that its conditions are given.
import { oncePer } from '@fanline/platform';
import { Kind, separateOperations, visit } from 'graphql';
import type { DirectiveNode, DocumentNode, SelectionNode, ValueNode } from 'graphql';
import type { Operation } from '../executor.ts';

export const isCondition = ({ name }: DirectiveNode): boolean =>
  name.value === 'skip' || name.value === 'include';

const operationsIn = oncePer((document: DocumentNode) => separateOperations(document));

/** A document with this operation and its fragments, and no other. */
export const alone = ({ document, definition }: Operation): DocumentNode =>
  operationsIn(document)[definition.name?.value ?? ''] as DocumentNode;

const conditionsIn = oncePer((document: DocumentNode): string[] => {
  const names = new Set<string>();
  visit(document, {
    Directive(directive) {
      const value = directive.arguments?.[0]?.value;
      if (isCondition(directive) && value?.kind === Kind.VARIABLE) names.add(value.name.value);
    },
  });
  return [...names];
});

/** The variables that the operation's `@skip` and `@include` read. */
export const conditionsOf = (operation: Operation): string[] => conditionsIn(alone(operation));

/** Whether a condition holds, given as a literal or as a variable. A valid operation has a value or a default for each. */
function holds({ definition, variables }: Operation, condition?: ValueNode | string): boolean {
  if (typeof condition === 'object' && condition.kind !== Kind.VARIABLE)
    return condition.kind === Kind.BOOLEAN && condition.value;
  const name = typeof condition === 'object' ? condition.name.value : String(condition);
  if (Object.hasOwn(variables, name)) return variables[name] === true;
  const written = definition.variableDefinitions?.find(
    ({ variable }) => variable.name.value === name,
  )?.defaultValue;
  return written?.kind === Kind.BOOLEAN && written.value;
}

/** Names an operation together with the values that its conditions have in this request. */
export const variantOf = (operation: Operation): string =>
  `${operation.hash} ${operation.document.definitions.indexOf(operation.definition)} ${conditionsOf(operation)
    .map((name) => Number(holds(operation, name)))
    .join('')}`;

/** The operation alone, without its conditions and without the selections that they leave out. */
export function settleConditions(operation: Operation): DocumentNode {
  const leavesOut = ({ name, arguments: args }: DirectiveNode): boolean =>
    name.value === (holds(operation, args?.[0]?.value) ? 'skip' : 'include');
  const settle = (node: SelectionNode): SelectionNode | null =>
    node.directives?.some(leavesOut) ? null : { ...node, directives: [] };
  return visit(alone(operation), { Field: settle, FragmentSpread: settle, InlineFragment: settle });
}
