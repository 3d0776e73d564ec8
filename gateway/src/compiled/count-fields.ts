import { oncePer } from '@fanline/platform';
import { Kind, type DocumentNode, type SelectionNode, type SelectionSetNode } from 'graphql';

/** Makes a count of the fields at all depths of a selection in the document. A fragment's count once for each use. */
export function fieldCounter({ definitions }: DocumentNode): (set: SelectionSetNode) => number {
  const fragments = new Map(
    definitions.flatMap((node) =>
      node.kind === Kind.FRAGMENT_DEFINITION ? [[node.name.value, node] as const] : [],
    ),
  );
  const countOf = (node: SelectionNode): number => {
    const inner = (node.kind === Kind.FRAGMENT_SPREAD ? fragments.get(node.name.value) : node)?.selectionSet;
    return Number(node.kind === Kind.FIELD) + (inner ? countIn(inner) : 0);
  };
  const countIn = oncePer(({ selections }: SelectionSetNode): number =>
    selections.reduce((sum, node) => sum + countOf(node), 0),
  );
  return countIn;
}
