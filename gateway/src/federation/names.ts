// The names that a schema's text defines, as `Type` and `Type.field`.
import { isTypeDefinitionNode, isTypeExtensionNode, Kind, print } from 'graphql';
import type {
  ConstDirectiveNode,
  DocumentNode,
  FieldDefinitionNode,
  InputValueDefinitionNode,
  TypeDefinitionNode,
  TypeExtensionNode,
} from 'graphql';

export type TypeNode = TypeDefinitionNode | TypeExtensionNode;

export const typesIn = ({ definitions }: DocumentNode): TypeNode[] =>
  definitions.filter((node) => isTypeDefinitionNode(node) || isTypeExtensionNode(node));

export type Field = FieldDefinitionNode | InputValueDefinitionNode;

/** `Post` for a field of the type `[Post!]!`. */
export const typeNameOf = (field: Field): string => print(field.type).replaceAll(/[[\]!]/g, '');

const ROOT_NAMES = { query: 'Query', mutation: 'Mutation', subscription: 'Subscription' };

const isExternal = ({ directives = [] }: { directives?: readonly ConstDirectiveNode[] }): boolean =>
  directives.some(({ name }) => /(^|__)external$/.test(name.value));

/** A field marked `@external` is left out: it only refers to another subgraph's. Root types get their usual names. */
export function namesIn(document: DocumentNode): string[] {
  const roots = document.definitions.flatMap((node) =>
    node.kind === Kind.SCHEMA_DEFINITION || node.kind === Kind.SCHEMA_EXTENSION
      ? (node.operationTypes ?? [])
      : [],
  );
  return typesIn(document).flatMap((type) => {
    const root = roots.find((candidate) => candidate.type.name.value === type.name.value);
    const name = root ? ROOT_NAMES[root.operation] : type.name.value;
    const fields = 'fields' in type && !isExternal(type) ? (type.fields ?? []) : [];
    return [name, ...fields.flatMap((field) => (isExternal(field) ? [] : `${name}.${field.name.value}`))];
  });
}
