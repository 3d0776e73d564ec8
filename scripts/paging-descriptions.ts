// Every list pages in the same way, so the features' schemas need not each say how. A description of their own wins.
import { MAX_PAGE } from '../platform/src/graphql/paging.ts';
import { Kind, visit } from 'graphql';
import type { DocumentNode, FieldDefinitionNode, InputValueDefinitionNode } from 'graphql';

const ARGUMENTS = new Map([
  ['first', `The size of the page, from 0 to ${MAX_PAGE}.`],
  ['after', "The last page's `pageInfo.endCursor`. Left out, the list starts at its beginning."],
]);

const FIELDS = new Map([
  ['pageInfo', 'Whether more follows this page, and the cursor to ask for it with.'],
  ['cursor', 'Opaque. As `after`, it gives what follows this edge in the same list.'],
]);

function described<Node extends FieldDefinitionNode | InputValueDefinitionNode>(
  node: Node,
  texts: Map<string, string>,
): Node {
  const value = texts.get(node.name.value);
  return node.description || !value ? node : { ...node, description: { kind: Kind.STRING, value } };
}

export const describePaging = (document: DocumentNode): DocumentNode =>
  visit(document, {
    FieldDefinition: {
      leave: (field) => ({
        ...described(field, FIELDS),
        arguments: field.arguments?.map((argument) => described(argument, ARGUMENTS)),
      }),
    },
  });
