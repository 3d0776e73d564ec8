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

/** A subgraph may use a federation directive without importing it, as `@federation__external`. */
const hasDirective = (
  { directives = [] }: { directives?: readonly ConstDirectiveNode[] },
  wanted: string,
): boolean => directives.some(({ name }) => name.value.split('__').at(-1) === wanted);

/** Root types get their usual names. */
function fieldsByType(document: DocumentNode): [type: string, fields: readonly Field[]][] {
  const roots = document.definitions.flatMap((node) =>
    node.kind === Kind.SCHEMA_DEFINITION || node.kind === Kind.SCHEMA_EXTENSION
      ? (node.operationTypes ?? [])
      : [],
  );
  return typesIn(document).map((type) => {
    const root = roots.find((candidate) => candidate.type.name.value === type.name.value);
    const fields = 'fields' in type && !hasDirective(type, 'external') ? (type.fields ?? []) : [];
    return [root ? ROOT_NAMES[root.operation] : type.name.value, fields];
  });
}

/** A field marked `@external` is left out: it only refers to another subgraph's. */
export const namesIn = (document: DocumentNode): string[] =>
  fieldsByType(document).flatMap(([type, fields]) => [
    type,
    ...fields.flatMap((field) => (hasDirective(field, 'external') ? [] : `${type}.${field.name.value}`)),
  ]);

/** The fields that a subgraph takes over from another. It may import `@override` under any name, so its argument tells. */
export const overridesIn = (document: DocumentNode): string[] =>
  fieldsByType(document).flatMap(([type, fields]) =>
    fields
      .filter(({ directives }) =>
        directives?.some((it) => it.arguments?.some(({ name }) => name.value === 'from')),
      )
      .map(({ name }) => `${type}.${name.value}`),
  );
