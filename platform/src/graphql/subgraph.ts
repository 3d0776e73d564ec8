import { buildSubgraphSchema } from '@apollo/subgraph';
import { GraphQLScalarType, parse, type GraphQLFieldResolver, type GraphQLSchema } from 'graphql';
import type { Feature } from '../feature.ts';
import type { Context } from './context.ts';

export const SUBGRAPH_NAMES = ['users', 'posts', 'feed'] as const;
export type SubgraphName = (typeof SUBGRAPH_NAMES)[number];
export const URL_SETTINGS = { users: 'USERS_URL', posts: 'POSTS_URL', feed: 'FEED_URL' } as const;

export interface Subgraph {
  name: SubgraphName;
  /** The whole schema, which `npm run generate` makes from the features' own. */
  sdl: string;
  /** A feature may import only those before it in this list. */
  features: Feature[];
  /** Resolvers for the entities of earlier subgraphs, whose `@shareable` fields this one answers too. */
  borrowed?: object;
  /** Wraps each resolver of its features, for a rule that none of them may forget. */
  guard?: (type: string, field: string, resolver: unknown) => unknown;
}

// Input passes through, so that the resolver can name the field in its refusal.
const DateTime = new GraphQLScalarType({
  name: 'DateTime',
  description: 'RFC 3339, returned in UTC.',
  serialize: (time) => (time as Date).toISOString(),
});

function resolversOf({ features, borrowed, guard }: Subgraph): Record<string, Record<string, unknown>> {
  const merged: Record<string, Record<string, unknown>> = {};
  for (const resolvers of [borrowed, ...features.map((feature) => feature.resolvers)]) {
    for (const [type, fields] of Object.entries<object>({ ...resolvers })) {
      const taken = Object.keys(fields).find((field) => merged[type]?.[field]);
      if (taken) throw new Error(`Two features resolve ${type}.${taken}`);
      const guarded = Object.entries(fields).map(
        ([field, resolver]: [string, unknown]) =>
          [field, guard?.(type, field, resolver) ?? resolver] as const,
      );
      merged[type] = { ...merged[type], ...Object.fromEntries(guarded) };
    }
  }
  return merged;
}

export function buildSchema(subgraph: Subgraph): GraphQLSchema {
  const schema = buildSubgraphSchema({
    typeDefs: parse(subgraph.sdl),
    resolvers: { ...(resolversOf(subgraph) as object), DateTime },
  });
  for (const field of Object.values(schema.getMutationType()?.getFields() ?? {})) {
    const mutate = field.resolve as GraphQLFieldResolver<unknown, Context>;
    // What was loaded before a write must not answer the fields that follow it.
    field.resolve = async (source, args, context: Context, info) => {
      try {
        return await mutate(source, args, context, info);
      } finally {
        context.loaded.clear();
      }
    };
  }
  return schema;
}
