import { gql, type DocumentNode } from '@apollo/client';
import { getOperationAST, Kind, visit, type FieldNode, type OperationDefinitionNode } from 'graphql';

export interface PagedQuery {
  document: DocumentNode;
  /** The name of the field that takes `$after`. */
  field: string;
}

const takesAfter = ({ arguments: given = [] }: FieldNode): boolean =>
  given.some(({ value }) => value.kind === Kind.VARIABLE && value.name.value === 'after');

/** Gives the query's list its own place in the cache, so that another query of the same field does not replace its pages. */
export function toPagedQuery(query: DocumentNode): PagedQuery {
  const name = getOperationAST(query)?.name?.value;
  if (!name) throw new Error('A paged query needs a name');
  const [{ directives: ownPlace = [] }] = gql(`query @connection(key: "${name}") { __typename }`)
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
