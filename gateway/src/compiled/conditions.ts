// graphql-jit applies a condition on one use of a fragment to its later uses too. So it never sees @skip or @include:
// an operation is compiled once for each set of values that its conditions are given.
import { oncePer } from '@fanline/platform';
import { Kind, separateOperations, visit } from 'graphql';
import type { DirectiveNode, DocumentNode, SelectionNode } from 'graphql';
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

/** The document without its conditions, and without the selections that they leave out. */
export function settleConditions(document: DocumentNode, variables: Record<string, unknown>): DocumentNode {
  const leavesOut = (directive: DirectiveNode): boolean => {
    const value = directive.arguments?.[0]?.value;
    const isTrue =
      value?.kind === Kind.VARIABLE
        ? variables[value.name.value]
        : value?.kind === Kind.BOOLEAN && value.value;
    return directive.name.value === (isTrue ? 'skip' : 'include');
  };
  const settle = (node: SelectionNode): SelectionNode | null =>
    node.directives?.some(leavesOut) ? null : { ...node, directives: [] };
  return visit(document, { Field: settle, FragmentSpread: settle, InlineFragment: settle });
}
