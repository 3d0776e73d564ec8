// An added subgraph's name wins over a built-in one outside the core, which is then left out of the schema.
import { Kind, parse, print, visit } from 'graphql';
import type { ASTNode, DocumentNode, OperationDefinitionNode, SelectionSetNode } from 'graphql';
import { namesIn, typeNameOf, typesIn, type Field, type TypeNode } from './names.ts';

/** The fields of the named type, from all of its definitions. */
const fieldsOf = (name: string, types: TypeNode[]): Field[] =>
  types.flatMap((type): readonly Field[] =>
    type.name.value === name && 'fields' in type ? (type.fields ?? []) : [],
  );

const isRequired = (field: Field): boolean =>
  field.kind === Kind.INPUT_VALUE_DEFINITION && field.type.kind === Kind.NON_NULL_TYPE && !field.defaultValue;

const scalarsIn = (documents: DocumentNode[]): string[] =>
  documents
    .flatMap(typesIn)
    .flatMap(({ kind, name }) => (kind === Kind.SCALAR_TYPE_DEFINITION ? name.value : []));

/** The types that are not in the core, and the fields that the core's types have beyond it. */
export const namesOutside = (core: Record<string, string[]>, documents: DocumentNode[]): string[] =>
  [...new Set(documents.flatMap(namesIn))].filter((name) => {
    const [type = '', field] = name.split('.');
    return field === undefined ? !core[type] : core[type]?.includes(field) === false;
  });

/** The type that an input writes, by its name: `Poll` for `PollInput`, `UpdatePollInput`, and an input's `pollId` or `pollIds`. */
function typeWrittenBy({ kind, name: { value } }: TypeNode | Field): string {
  if (kind === Kind.INPUT_OBJECT_TYPE_DEFINITION)
    return value.replaceAll(/^(Create|Update|Upsert)|Input$/g, '');
  const type = kind === Kind.INPUT_VALUE_DEFINITION ? /^(.+)Ids?$/.exec(value)?.[1] : undefined;
  return type?.replace(/^./, (first) => first.toUpperCase()) ?? '';
}

/** Adds each input and field that writes or needs a type which is left out, and each type that cannot do without those fields. */
function addDependents(types: TypeNode[], leftOut: Set<string>): void {
  const needsLeftOut = (field: Field): boolean =>
    leftOut.has(typeNameOf(field)) ||
    ('arguments' in field && (field.arguments ?? []).filter(isRequired).some(needsLeftOut));
  for (let size = 0; size < leftOut.size;) {
    size = leftOut.size;
    for (const type of types) {
      const name = type.name.value;
      if (leftOut.has(typeWrittenBy(type))) leftOut.add(name);
      const fields = fieldsOf(name, types);
      for (const field of fields)
        if (needsLeftOut(field) || leftOut.has(typeWrittenBy(field)))
          leftOut.add(`${name}.${field.name.value}`);
      const lost = fields.filter((field) => leftOut.has(`${name}.${field.name.value}`));
      if (lost.length > 0 && (lost.length === fields.length || lost.some(isRequired))) leftOut.add(name);
    }
  }
}

/** The part of a selection from the named type that is still there. */
function keptOf(
  selection: SelectionSetNode,
  name: string,
  types: TypeNode[],
  leftOut: Set<string>,
): SelectionSetNode {
  const fields = fieldsOf(name, types);
  const selections = selection.selections.flatMap((node) => {
    if (node.kind !== Kind.FIELD || leftOut.has(`${name}.${node.name.value}`)) return [];
    const field = fields.find((candidate) => candidate.name.value === node.name.value);
    const inner = node.selectionSet && field && keptOf(node.selectionSet, typeNameOf(field), types, leftOut);
    return { ...node, selectionSet: inner };
  });
  return { ...selection, selections };
}

function without(document: DocumentNode, leftOut: Set<string>): DocumentNode {
  const types = typesIn(document);
  const keepField = (
    field: Field,
    ancestors: readonly (ASTNode | readonly ASTNode[])[],
  ): null | undefined => {
    const { name } = ancestors.at(-1) as TypeNode;
    return leftOut.has(`${name.value}.${field.name.value}`) || leftOut.has(typeNameOf(field))
      ? null
      : undefined;
  };
  // A root type can lose all of its fields in one subgraph, and keep others elsewhere.
  const isEmptied = ({ name: { value: name } }: TypeNode): boolean => {
    const fields = fieldsOf(name, types);
    return fields.length > 0 && fields.every((field) => leftOut.has(`${name}.${field.name.value}`));
  };
  const definitions = document.definitions.filter(
    (node) => !types.some((type) => type === node && (leftOut.has(type.name.value) || isEmptied(type))),
  );
  return visit(
    { ...document, definitions },
    {
      FieldDefinition: (field, _key, _parent, _path, ancestors) => keepField(field, ancestors),
      InputValueDefinition: (field, _key, _parent, _path, ancestors) => keepField(field, ancestors),
      // What is still named here is an interface or a member of a union.
      NamedType: ({ name }) => (leftOut.has(name.value) ? null : undefined),
      Directive(directive, _key, _parent, _path, ancestors) {
        const [argument] = directive.arguments ?? [];
        if (directive.name.value !== 'provides' || argument?.value.kind !== Kind.STRING) return undefined;
        const { selectionSet } = parse(`{ ${argument.value.value} }`)
          .definitions[0] as OperationDefinitionNode;
        const kept = keptOf(selectionSet, typeNameOf(ancestors.at(-1) as Field), types, leftOut);
        const value = { ...argument.value, value: kept.selections.map(print).join(' ') };
        return { ...directive, arguments: [{ ...argument, value }] };
      },
    },
  );
}

const isExternal = ({ directives }: Field): boolean =>
  directives?.some(({ name }) => name.value === 'external') ?? false;

/** A subgraph may borrow an entity's fields only while one of its own fields leads to that entity, and so provides them. */
function withoutUnprovided(document: DocumentNode): DocumentNode {
  const types = typesIn(document);
  const ownFields = types
    .flatMap(({ name }) => fieldsOf(name.value, types))
    .filter((field) => !isExternal(field));
  const provided = new Set(ownFields.map(typeNameOf));
  for (const name of provided) for (const field of fieldsOf(name, types)) provided.add(typeNameOf(field));
  return visit(document, {
    FieldDefinition: (field, _key, _parent, _path, ancestors) =>
      isExternal(field) && !provided.has((ancestors.at(-1) as TypeNode).name.value) ? null : undefined,
  });
}

/** The built-in schemas without those of the `yielding` names that the added ones use, and the names of all that is left out. */
export function giveWay(
  own: DocumentNode[],
  added: DocumentNode[],
  yielding: string[],
): { own: DocumentNode[]; leftOut: Set<string> } {
  const used = added.flatMap(namesIn);
  // Two scalars of one name compose, since each subgraph reads and writes its own values.
  const sharedScalars = scalarsIn(own).filter((name) => scalarsIn(added).includes(name));
  const leftOut = new Set(yielding.filter((name) => used.includes(name) && !sharedScalars.includes(name)));
  addDependents(own.flatMap(typesIn), leftOut);
  return { own: own.map((document) => withoutUnprovided(without(document, leftOut))), leftOut };
}
