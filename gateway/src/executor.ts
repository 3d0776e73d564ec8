import type { ApolloServerOptionsWithGateway } from '@apollo/server';
import type { Caller, Request, Share } from '@fanline/platform';
import { Kind } from 'graphql';
import type {
  DocumentNode,
  ExecutionResult,
  FormattedExecutionResult,
  OperationDefinitionNode,
  SelectionSetNode,
} from 'graphql';

/** An operation as a client sends it, over any transport. */
export interface Params {
  query?: string;
  operationName?: string;
  variables?: Record<string, unknown>;
  extensions?: Record<string, unknown>;
}

/** A parsed operation. An executor gets it only when it is valid and within the limits. */
export interface Operation {
  document: DocumentNode;
  /** The SHA-256 of the document's text, in hex. */
  hash: string;
  textLength: number;
  definition: OperationDefinitionNode;
  variables: Record<string, unknown>;
}

/** The names of the fields that a valid operation selects at its root, in fragments too. */
export function rootFieldsOf({ document, definition }: Operation): string[] {
  const names: string[] = [];
  const sets = new Set<SelectionSetNode>([definition.selectionSet]);
  for (const { selections } of sets) {
    for (const node of selections) {
      if (node.kind === Kind.FIELD) names.push(node.name.value);
      else if (node.kind === Kind.INLINE_FRAGMENT) sets.add(node.selectionSet);
      else
        for (const other of document.definitions)
          if (other.kind === Kind.FRAGMENT_DEFINITION && other.name.value === node.name.value)
            sets.add(other.selectionSet);
    }
  }
  return names;
}

export type Result = FormattedExecutionResult;
export type Results = AsyncIterableIterator<Result>;

export const isStream = <Item>(result: object | AsyncIterable<Item>): result is AsyncIterableIterator<Item> =>
  Symbol.asyncIterator in result;

type Gateway = ApolloServerOptionsWithGateway<object>['gateway'];

/** An operation as Apollo Server hands it to a gateway. */
export type HostRequest = Parameters<NonNullable<Awaited<ReturnType<Gateway['load']>>['executor']>>[0];

/** The request that has opened a subscription. The work of its notices is charged to `share`. */
export type Listener = Request & { share: Share };

/** Answers the operations that an endpoint has checked. Its schema changes when an added subgraph's does. */
export interface Executor extends Pick<Gateway, 'onSchemaLoadOrUpdate' | 'stop'> {
  load(): Promise<unknown>;
  /** The built-in types and fields, as `Type.field`, that have given way to an added subgraph's. */
  leftOut(): ReadonlySet<string>;
  /** Whether `execute` can do without `hosted`. */
  isCompiled(operation: Operation): boolean;
  /** `request` is the context of `hosted`. */
  execute(operation: Operation, request: Request, hosted?: HostRequest): Promise<ExecutionResult>;
  /** `runNotice` runs a query on rows as they are at that moment, as the listener unless it is given another caller. */
  subscribe(
    operation: Operation,
    request: Listener,
    runNotice: (params: Params, caller?: Caller) => Promise<Result>,
  ): Promise<Result | Results>;
}
