// An added subgraph may refer to a post or an account that the caller must not see. The gateway would notice only
// if the client also asked for one of Fanline's own fields, so every such reference is checked here.
import { buildSubgraphSchema } from '@apollo/subgraph';
import { Refusal } from '@fanline/platform';
import {
  doTypesOverlap,
  getNamedType,
  isCompositeType,
  parse,
  print,
  TypeInfo,
  visit,
  visitWithTypeInfo,
} from 'graphql';
import type { FormattedExecutionResult, GraphQLSchema, OperationDefinitionNode } from 'graphql';
import { LRUCache } from 'lru-cache';
import type { Fetch, Source } from './source.ts';

const GUARDED = ['Post', 'User'];
const markOf = (type: string): string => `fanlineReferenceTo${type}`;
const CHECK =
  'query ($representations: [_Any!]!) { _entities(representations: $representations) { __typename } }';

function markReferences(schema: GraphQLSchema, query: string): string {
  const types = new TypeInfo(schema);
  const marked = visit(
    parse(query),
    visitWithTypeInfo(types, {
      Field: {
        leave(field) {
          const type = getNamedType(types.getType());
          // The gateway asks only about entities that another subgraph has already given it.
          if (!field.selectionSet || field.name.value === '_entities' || !isCompositeType(type))
            return undefined;
          const marks = GUARDED.flatMap((name) => {
            const guarded = schema.getType(name);
            if (!isCompositeType(guarded) || !doTypesOverlap(schema, type, guarded)) return [];
            const [operation] = parse(`{ ... on ${name} { ${markOf(name)}: id } }`).definitions;
            return (operation as OperationDefinitionNode).selectionSet.selections;
          });
          return {
            ...field,
            selectionSet: { ...field.selectionSet, selections: [...field.selectionSet.selections, ...marks] },
          };
        },
      },
    }),
  );
  return print(marked);
}

interface Reference {
  representation: { __typename: string; id: unknown };
  hide(): void;
}

function* referencesIn(parent: Record<string, unknown>): Generator<Reference> {
  for (const [key, child] of Object.entries(parent)) {
    if (typeof child !== 'object' || child === null) continue;
    const value = child as Record<string, unknown>;
    const type = GUARDED.find((name) => markOf(name) in value);
    if (type)
      yield {
        representation: { __typename: type, id: value[markOf(type)] },
        hide: () => (parent[key] = null),
      };
    yield* referencesIn(value);
  }
}

/** The answer of a mutation such as `block` can name a suspended account, to which no subgraph may add anything. */
function accountsAskedAbout(variables: Fetch['variables'], { data }: FormattedExecutionResult): Reference[] {
  const entities = data?._entities;
  if (!Array.isArray(entities)) return [];
  const asked = variables?.representations as Reference['representation'][];
  return asked.flatMap(({ __typename, id }, index) =>
    __typename === 'User'
      ? [{ representation: { __typename, id }, hide: () => (entities[index] = null) }]
      : [],
  );
}

export function guardReferences(added: Source, sdl: string, posts: Source): Pick<Source, 'execute'> {
  const schema = buildSubgraphSchema(parse(sdl));
  const marked = new LRUCache<string, string>({
    maxSize: 2 ** 20,
    sizeCalculation: (query) => query.length + 100,
    memoMethod: (query) => markReferences(schema, query),
  });
  return {
    async execute(fetch, request) {
      const { query, variables, isForMutation } = fetch;
      const result = await added.execute({ ...fetch, query: marked.memo(query) }, request);
      const references = [
        ...referencesIn(result.data ?? {}),
        ...(isForMutation ? accountsAskedAbout(variables, result) : []),
      ];
      if (references.length === 0) return result;
      const representations = references.map((reference) => reference.representation);
      const { data, errors } = await posts.execute(
        { query: CHECK, variables: { representations }, isForMutation },
        request,
      );
      if (errors)
        throw new Refusal('UNAVAILABLE', 'Could not check what the caller may see; send the request again');
      const visible = data?._entities as unknown[];
      for (const [index, reference] of references.entries()) if (!visible[index]) reference.hide();
      return result;
    },
  };
}
