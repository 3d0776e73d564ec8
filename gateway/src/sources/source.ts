import type { Request } from '@fanline/platform';
import type { FormattedExecutionResult } from 'graphql';

/** The header by which a subgraph in another process knows that several fetches belong to one operation. */
export const BUDGET_HEADER = 'fanline-budget';

/** The header by which it tells signed-out callers apart, who all come from the gateway's address. */
export const SHARE_HEADER = 'fanline-share';

/** The header by which a gateway asks a subgraph for a federated trace. */
export const TRACE_HEADER = 'apollo-federation-include-trace';

/** The part of a client's operation that one subgraph answers. */
export interface Fetch {
  query: string;
  variables?: Record<string, unknown>;
  /** Whether the client's operation is a mutation. The fetches for the fields of its answer are queries. */
  isForMutation?: boolean;
  /** Whether a plugin of the gateway wants a federated trace. A subgraph in this process gives none. */
  isTraced?: boolean;
  /**
   * For a subscription whose selection does not depend on the viewer. A subgraph in this process then
   * gives one and the same result object to all the listeners that it has just checked together.
   */
  isSameForAll?: boolean;
}

/** A subgraph as the gateway reaches it. */
export interface Source {
  /** Set if the subgraph is in this process. */
  isLocal?: true;
  execute(fetch: Fetch, request: Request): Promise<FormattedExecutionResult>;
  subscribe(
    fetch: Fetch,
    request: Request,
  ): Promise<FormattedExecutionResult | AsyncIterableIterator<FormattedExecutionResult>>;
}
