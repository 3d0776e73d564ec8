import { gql, type DocumentNode, type TypedDocumentNode } from '@apollo/client';
import { Kind } from 'graphql';

/** A document whose first fragment is the one to use. Any others are those that it spreads. */
export type Fragment<Data> = TypedDocumentNode<Data, never>;

export function nameOf(fragment: DocumentNode): string {
  const [first] = fragment.definitions;
  if (first?.kind !== Kind.FRAGMENT_DEFINITION)
    throw new Error('Expected a document that starts with a fragment');
  return first.name.value;
}

/** Joins definitions and not text, because a generated document has no text. A shared fragment is kept once. */
export function withFragments(operation: string, ...fragments: DocumentNode[]): DocumentNode {
  const byName = new Map(
    fragments
      .flatMap(({ definitions }) => definitions)
      .flatMap((it) => (it.kind === Kind.FRAGMENT_DEFINITION ? [[it.name.value, it] as const] : [])),
  );
  return { kind: Kind.DOCUMENT, definitions: [...gql(operation).definitions, ...byName.values()] };
}
