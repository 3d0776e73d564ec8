import { buildSubgraphSchema } from '@apollo/subgraph';
import { isAbstractType, isObjectType, isScalarType, parse, visit } from 'graphql';
import type { GraphQLFieldResolver, GraphQLSchema, GraphQLTypeResolver } from 'graphql';
import type { Feature } from '../feature.ts';
import type { Context } from './context.ts';
import { sealingCursors } from './sealed-cursors.ts';

export const SUBGRAPH_NAMES = ['users', 'posts', 'feed', 'activity'] as const;
export type SubgraphName = (typeof SUBGRAPH_NAMES)[number];
export const URL_SETTINGS = {
  users: 'USERS_URL',
  posts: 'POSTS_URL',
  feed: 'FEED_URL',
  activity: 'ACTIVITY_URL',
} as const;

export interface Subgraph {
  name: SubgraphName;
  /** The whole schema, which `npm run generate` makes from the features' own. */
  sdl: string;
  /** A feature may import only those before it in this list. */
  features: Feature[];
  /** Resolvers for the entities of earlier subgraphs, whose `@shareable` fields this one answers too. */
  borrowed?: object;
  /** Wraps each resolver that can get one of its objects, for a rule that none of them may forget. */
  guard?: (type: string, field: string, resolver: unknown) => unknown;
}

type Resolvers = Record<string, Record<string, unknown>>;
type Resolver = GraphQLFieldResolver<unknown, Context>;

// Input passes through, so that the resolver can name the field in its refusal.
const SCALARS = {
  DateTime: { serialize: (time: Date | string) => (typeof time === 'string' ? time : time.toISOString()) },
};

/** A write runs to its end, and what was loaded before it must not answer the fields that follow it. */
const asWrite =
  (mutate: Resolver): Resolver =>
  async (source, args, context, info) => {
    try {
      return await context.budget.meter.withoutStopping(() => mutate(source, args, context, info));
    } finally {
      context.loaded.clear();
    }
  };

/** As `Type.field`, the fields that take a cursor. */
function pagedFieldsIn(sdl: string): string[] {
  const paged: string[] = [];
  visit(parse(sdl, { noLocation: true }), {
    ObjectTypeDefinition({ name: type, fields = [] }) {
      for (const field of fields)
        if (field.arguments?.some(({ name }) => name.value === 'after'))
          paged.push(`${type.value}.${field.name.value}`);
    },
  });
  return paged;
}

/** The resolvers of subgraphs that run as one schema. Objects pass straight between them, so each guard covers all. */
export function mergedResolvers(subgraphs: Subgraph[]): Resolvers {
  const merged: Resolvers = {};
  const paged = new Set(subgraphs.flatMap(({ sdl }) => pagedFieldsIn(sdl)));
  for (const { resolvers } of subgraphs.flatMap(({ features }) => features)) {
    for (const [type, fields] of Object.entries<object>({ ...resolvers })) {
      for (const [field, resolver] of Object.entries<unknown>({ ...fields })) {
        const name = `${type}.${field}`;
        if (merged[type]?.[field]) throw new Error(`Two features resolve ${name}`);
        const own = type === 'Mutation' ? asWrite(resolver as Resolver) : resolver;
        (merged[type] ??= {})[field] = subgraphs.reduce(
          (inner, { guard }) => guard?.(type, field, inner) ?? inner,
          paged.has(name) ? sealingCursors(name, own) : own,
        );
      }
    }
  }
  for (const { borrowed } of subgraphs)
    for (const [type, fields] of Object.entries<object>({ ...borrowed }))
      merged[type] = { ...fields, ...merged[type] };
  return { ...merged, ...SCALARS };
}

/** Sets the resolvers on a schema that is not a subgraph's. Those of names that it lacks are left out. */
export function withResolvers(schema: GraphQLSchema, resolvers: Resolvers): GraphQLSchema {
  for (const [name, fields] of Object.entries(resolvers)) {
    const type = schema.getType(name);
    if (isScalarType(type)) Object.assign(type, fields);
    if (isAbstractType(type))
      type.resolveType = fields.__resolveType as GraphQLTypeResolver<unknown, unknown>;
    if (isObjectType(type) && type !== schema.getSubscriptionType())
      for (const field of Object.values(type.getFields()))
        field.resolve = fields[field.name] as Resolver | undefined;
  }
  return schema;
}

export function buildSchema(subgraph: Subgraph): GraphQLSchema {
  const { DateTime: _scalar, ...resolvers } = mergedResolvers([subgraph]);
  return withResolvers(
    buildSubgraphSchema({ typeDefs: parse(subgraph.sdl), resolvers: resolvers as never }),
    SCALARS,
  );
}
