import type { Request } from '@fanline/platform';
import type { FormattedExecutionResult } from 'graphql';

export interface Operation {
  query: string;
  variables?: Record<string, unknown>;
}

/** A subgraph as the gateway reaches it. */
export interface Source {
  execute(operation: Operation, request: Request): Promise<FormattedExecutionResult>;
  subscribe(
    operation: Operation,
    request: Request,
  ): Promise<FormattedExecutionResult | AsyncIterableIterator<FormattedExecutionResult>>;
}
