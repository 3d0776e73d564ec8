import type { DocumentNode, OperationVariables } from '@apollo/client';
import { canonicalStringify } from '@apollo/client/utilities';
import { getOperationAST, Kind, parse, visit, type FieldNode, type OperationDefinitionNode } from 'graphql';

export interface PagedQuery {
  document: DocumentNode;
  /** The name of the field that takes `$after`. */
  field: string;
}

const takesAfter = ({ arguments: given = [] }: FieldNode): boolean =>
  given.some(({ value }) => value.kind === Kind.VARIABLE && value.name.value === 'after');

/** Gives the query's list its own place in the cache, so that another query of the field, or another page size, does not replace its pages. */
export function toPagedQuery(query: DocumentNode, variables: OperationVariables): PagedQuery {
  const name = getOperationAST(query)?.name?.value;
  if (!name) throw new Error('A paged query needs a name');
  const key = JSON.stringify(name + canonicalStringify(variables));
  const [{ directives: ownPlace = [] }] = parse(`query @connection(key: ${key}) { __typename }`)
    .definitions as [OperationDefinitionNode];
  const fields: string[] = [];
  const document = visit(query, {
    Field: {
      leave(node) {
        if (!takesAfter(node)) return undefined;
        fields.push(node.name.value);
        const others = node.directives?.filter((directive) => directive.name.value !== 'connection') ?? [];
        return { ...node, directives: [...others, ...ownPlace] };
      },
    },
  });
  const [field] = fields;
  if (!field || fields.length > 1) throw new Error(`${name} must pass $after to exactly one field`);
  return { document, field };
}
