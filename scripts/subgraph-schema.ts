// Makes a subgraph's whole schema from the SDL of its features.
//
// An entity such as User is owned by the first subgraph that gives it a @key. A later subgraph that uses the entity
// borrows it: its resolvers get the same object as the owner's do, so it can answer the owner's @shareable fields
// without another fetch. The @external fields and @provides that say so to the gateway are written here.
// An enum, or a type that is @shareable as a whole such as UserConnection, is copied into each later subgraph that uses it.
import { readFileSync } from 'node:fs';
import type { Subgraph } from '@fanline/platform';
import { mergeTypeDefs } from '@graphql-tools/merge';
import { Kind, parse, print, visit } from 'graphql';
import type {
  DocumentNode,
  EnumTypeDefinitionNode,
  FieldDefinitionNode,
  ObjectTypeDefinitionNode,
} from 'graphql';
import { typeNameOf } from '../gateway/src/federation/names.ts';
import { describePaging } from './paging-descriptions.ts';

const LINK = `extend schema
  @link(url: "https://specs.apollo.dev/federation/v2.5", import: ["@key", "@shareable", "@external", "@provides", "@inaccessible"])`;
const COMMON = readFileSync('platform/src/graphql/common.graphql', 'utf8');

interface Entity {
  /** The start of its definition, up to the fields. */
  head: string;
  key: FieldDefinitionNode[];
  shared: FieldDefinitionNode[];
}

const directiveOf = (node: ObjectTypeDefinitionNode | FieldDefinitionNode, name: string) =>
  node.directives?.find((directive) => directive.name.value === name);

const objectTypesIn = ({ definitions }: DocumentNode): ObjectTypeDefinitionNode[] =>
  definitions.filter((node) => node.kind === Kind.OBJECT_TYPE_DEFINITION);

const enumsIn = ({ definitions }: DocumentNode): EnumTypeDefinitionNode[] =>
  definitions.filter((node) => node.kind === Kind.ENUM_TYPE_DEFINITION);

type Shared = ObjectTypeDefinitionNode | EnumTypeDefinitionNode;

function entitiesIn(document: DocumentNode): [string, Entity][] {
  return objectTypesIn(document).flatMap((type) => {
    const key = directiveOf(type, 'key');
    if (!key) return [];
    const keyNames: string[] = print(key).match(/(?<=".*)\w+/g) ?? [];
    const fields = type.fields ?? [];
    const entity = {
      head: print({ ...type, description: undefined, fields: [] }),
      key: fields.filter((field) => keyNames.includes(field.name.value)),
      shared: fields.filter((field) => directiveOf(field, 'shareable')),
    };
    return [[type.name.value, entity]];
  });
}

/** The entities that the document names, and those that their shared fields lead to. */
function borrowedBy(document: DocumentNode, entities: Map<string, Entity>): Map<string, Entity> {
  const names = new Set(
    objectTypesIn(document).flatMap((type) => [type.name.value, ...(type.fields ?? []).map(typeNameOf)]),
  );
  for (const name of names)
    for (const field of entities.get(name)?.shared ?? []) names.add(typeNameOf(field));
  return new Map([...entities].filter(([name]) => names.has(name)));
}

/** The document with the shared types that it uses, and those that they use. */
function withSharedTypes(document: DocumentNode, shared: Map<string, Shared>): DocumentNode {
  const usedBy = (type?: Shared): string[] =>
    ((type && 'fields' in type && type.fields) || []).map(typeNameOf);
  const names = new Set(objectTypesIn(document).flatMap(usedBy));
  for (const name of names) for (const inner of usedBy(shared.get(name))) names.add(inner);
  for (const { name } of [...objectTypesIn(document), ...enumsIn(document)]) names.delete(name.value);
  return {
    ...document,
    definitions: [...document.definitions, ...[...names].flatMap((name) => shared.get(name) ?? [])],
  };
}

function stubOf({ head, key, shared }: Entity): string {
  const plain = ({ name, type }: FieldDefinitionNode): string => `${name.value}: ${print(type)}`;
  return `${head} { ${[...key.map(plain), ...shared.map((field) => `${plain(field)} @external`)].join('\n')} }`;
}

function selectionOf(fields: FieldDefinitionNode[], entities: Map<string, Entity>): string {
  const select = (field: FieldDefinitionNode): string => {
    const inner = entities.get(typeNameOf(field));
    return inner
      ? `${field.name.value} { ${selectionOf([...inner.key, ...inner.shared], entities)} }`
      : field.name.value;
  };
  return fields.map(select).join(' ');
}

function addProvides(document: DocumentNode, borrowed: Map<string, Entity>): DocumentNode {
  return visit(document, {
    FieldDefinition(field) {
      const entity = borrowed.get(typeNameOf(field));
      if (!entity) return undefined;
      const marked = parse(`scalar Marked @provides(fields: "${selectionOf(entity.shared, borrowed)}")`);
      const provides = marked.definitions.flatMap((node) =>
        'directives' in node ? (node.directives ?? []) : [],
      );
      return { ...field, directives: [...(field.directives ?? []), ...provides] };
    },
  });
}

/** The SDL of each subgraph, by name. */
export function subgraphSchemas(subgraphs: Subgraph[]): Record<string, string> {
  const entities = new Map<string, Entity>();
  const shared = new Map<string, Shared>();
  const schemas: Record<string, string> = {};
  const options = { useSchemaDefinition: false, throwOnConflict: true };
  for (const { name, features } of subgraphs) {
    const own = withSharedTypes(
      describePaging(mergeTypeDefs([COMMON, ...features.flatMap(({ sdl }) => sdl ?? [])], options)),
      shared,
    );
    const borrowed = borrowedBy(own, entities);
    const whole = mergeTypeDefs([...[...borrowed.values()].map(stubOf), addProvides(own, borrowed)], options);
    schemas[name] = `${LINK}\n\n${print(whole)}\n`;
    for (const [type, entity] of entitiesIn(own)) entities.set(type, entity);
    for (const type of objectTypesIn(own))
      if (directiveOf(type, 'shareable')) shared.set(type.name.value, type);
    for (const type of enumsIn(own)) shared.set(type.name.value, type);
  }
  return schemas;
}
