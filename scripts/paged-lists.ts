// The React library imports no other folder, so it learns of the schema's paged lists and types of inbox item from a generated file.
import { getNamedType, isObjectType } from 'graphql';
import type { GraphQLEnumType, GraphQLOutputType, GraphQLSchema } from 'graphql';

function typeOfField(parent: GraphQLOutputType | undefined, field: string): GraphQLOutputType | undefined {
  const named = getNamedType(parent);
  return isObjectType(named) ? named.getFields()[field]?.type : undefined;
}

/** The source of that file, without its banner. A paged list is a field whose type has `edges` with a `node`. */
export function pagedListsSource(schema: GraphQLSchema): string {
  const byType: Record<string, string[]> = {};
  const ofPosts = new Set<string>();
  for (const type of Object.values(schema.getTypeMap()).filter(isObjectType))
    for (const field of Object.values(type.getFields())) {
      const node = getNamedType(typeOfField(typeOfField(field.type, 'edges'), 'node'));
      if (node) (byType[type.name] ??= []).push(field.name);
      if (node?.name === 'Post') ofPosts.add(field.name);
    }
  const itemTypes = (schema.getType('InboxItemType') as GraphQLEnumType).getValues();
  return `/** The fields of each type that are paged lists. */
export const PAGED_LISTS: Record<string, string[]> = ${JSON.stringify(byType, null, 2)};

/** The names of the fields that are paged lists of posts. */
export const POST_LISTS: string[] = ${JSON.stringify([...ofPosts], null, 2)};

export type InboxItemType = ${itemTypes.map(({ name }) => `'${name}'`).join(' | ')};
`;
}
