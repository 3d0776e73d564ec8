import type { IncomingHttpHeaders } from 'node:http';
import { GraphQLError, type FormattedExecutionResult } from 'graphql';

const ADDRESS = process.env.FANLINE_URL ?? 'http://127.0.0.1:4000/graphql';

export type Ask = <Data>(query: string, variables?: object) => Promise<Data>;

/** Calls Fanline as the request's own caller, so this subgraph needs no keys and no rules about who sees what. */
export function askingAs({ authorization, 'fanline-subject': subject }: IncomingHttpHeaders): Ask {
  const headers = {
    'content-type': 'application/json',
    ...(authorization && { authorization }),
    ...(subject && { 'fanline-subject': String(subject) }),
  };
  return async <Data>(query: string, variables?: object) => {
    const body = JSON.stringify({ query, variables });
    const response = await fetch(ADDRESS, {
      method: 'POST',
      headers,
      body,
      signal: AbortSignal.timeout(2000),
    });
    const { data, errors } = (await response.json()) as FormattedExecutionResult<Data>;
    if (errors?.[0]) throw new GraphQLError(errors[0].message, { extensions: errors[0].extensions });
    return data as Data;
  };
}

/** Those of up to 100 accounts and posts that the caller may see, in one call. */
export async function existingAmong(ask: Ask, ids: string[]): Promise<Set<string>> {
  const query = 'query ($ids: [ID!]!) { nodes(ids: $ids) { id } }';
  const { nodes } = await ask<{ nodes: ({ id: string } | null)[] }>(query, { ids });
  return new Set(nodes.flatMap((node) => node?.id ?? []));
}
