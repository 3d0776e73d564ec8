import { oncePer } from '@fanline/platform';
import { Kind, type DocumentNode, type SelectionNode, type SelectionSetNode } from 'graphql';

/** Makes a function that counts the chosen nodes at all depths of a selection. A fragment is counted again for each use. */
export function selectionCounter(
  { definitions }: DocumentNode,
  counts: (node: SelectionNode) => boolean,
): (set: SelectionSetNode) => number {
  const fragments = new Map(
    definitions.flatMap((node) =>
      node.kind === Kind.FRAGMENT_DEFINITION ? [[node.name.value, node] as const] : [],
    ),
  );
  const countOf = (node: SelectionNode): number => {
    const inner = (node.kind === Kind.FRAGMENT_SPREAD ? fragments.get(node.name.value) : node)?.selectionSet;
    return Number(counts(node)) + (inner ? countIn(inner) : 0);
  };
  const countIn = oncePer(({ selections }: SelectionSetNode): number =>
    selections.reduce((sum, node) => sum + countOf(node), 0),
  );
  return countIn;
}
