import { buildSubgraphSchema } from '@apollo/subgraph';
import { GraphQLScalarType, parse, type GraphQLFieldResolver, type GraphQLSchema } from 'graphql';
import type { Audit } from '../audit.ts';
import type { Job } from '../jobs.ts';
import type { Handler } from '../outbox/events.ts';
import type { Platform } from '../platform.ts';
import type { Context } from './context.ts';

export const SUBGRAPH_NAMES = ['users', 'posts', 'feed'] as const;
export type SubgraphName = (typeof SUBGRAPH_NAMES)[number];
export const URL_SETTINGS = { users: 'USERS_URL', posts: 'POSTS_URL', feed: 'FEED_URL' } as const;

/** Everything that one subgraph gives the process that runs it. */
export interface Subgraph {
  name: SubgraphName;
  sdl: string;
  resolvers: object;
  handlers: Handler[];
  jobs: Job[];
  audits: Audit[];
  /** Runs before the first request. */
  prepare?(platform: Platform): Promise<void>;
}

// Input passes through, so that the resolver can name the field in its refusal.
const DateTime = new GraphQLScalarType({
  name: 'DateTime',
  description: 'RFC 3339, returned in UTC.',
  serialize: (time) => (time as Date).toISOString(),
});

export function buildSchema({ sdl, resolvers }: Subgraph): GraphQLSchema {
  const schema = buildSubgraphSchema({ typeDefs: parse(sdl), resolvers: { ...resolvers, DateTime } });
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
