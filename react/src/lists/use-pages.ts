import type { OperationVariables, TypedDocumentNode } from '@apollo/client';
import { canonicalStringify } from '@apollo/client/utilities';
import { useMemo, useSyncExternalStore } from 'react';
import type { Problem } from '../problem.ts';
import { useFanline } from '../provider.ts';
import type { Connection, ListDescription, Pager } from './pager.ts';

/** An edge whose node is there. One that is hidden or deleted is left out. */
export type Shown<Edge extends { node: unknown }> = Edge & { node: NonNullable<Edge['node']> };

/** None of the functions rejects: a failure is in `error`, and the pages that were loaded stay. */
export interface Pages<Edge> {
  edges: Edge[];
  hasMore: boolean;
  /** The server gave null for the list, because the caller may not see it. */
  isHidden: boolean;
  /** True during any read. */
  isLoading: boolean;
  error: Problem | undefined;
  /** The `error` is of reading the shown pages again, and not of the next page. So show it above them. */
  isStale: boolean;
  /** Does nothing during another read, or at the end. */
  loadMore: () => Promise<void>;
  /** Goes back to a new first page. */
  refresh: () => Promise<void>;
  /** Repeats the read that failed. After `EXPIRED_CURSOR` it refreshes. */
  retry: () => Promise<void>;
}

export function usePager<Data, Edge extends { node: unknown }>(
  description: ListDescription<Data> & { list: (data: Data) => Connection<Edge> | null | undefined },
): { pager: Pager<Data>; data: Data | undefined; pages: Pages<Shown<Edge>> } {
  const { pagers } = useFanline();
  const { query, variables } = description;
  const pager = useMemo(
    () => pagers.of<Data>(description).wake(),
    [pagers, query, canonicalStringify(variables)],
  );
  const stateOf = (): Pager<Data>['state'] => pager.state;
  const { data, reading, failure } = useSyncExternalStore(pager.subscribe, stateOf, stateOf);
  const list = data && (description.list(data) as Connection<Edge> | null | undefined);
  const edges = useMemo(
    () => list?.edges.filter((edge): edge is Shown<Edge> => edge.node != null) ?? [],
    [list],
  );
  const pages = {
    edges,
    hasMore: list?.pageInfo.hasNextPage ?? false,
    isHidden: data !== undefined && !list,
    isLoading: reading !== undefined || (!data && !failure),
    error: failure?.problem,
    isStale: data !== undefined && failure !== undefined && failure.read !== 'more',
    loadMore: pager.loadMore,
    refresh: pager.refresh,
    retry: pager.retry,
  };
  return { pager, data, pages };
}

/**
 * Pages through any list. The query needs a name, must pass `$after` to the list's field, and must select
 * `pageInfo { hasNextPage endCursor }`. `list` picks that field out of the answer.
 */
export function usePages<Data, Variables extends OperationVariables, Edge extends { node: unknown }>(
  query: TypedDocumentNode<Data, Variables>,
  list: (data: Data) => Connection<Edge> | null | undefined,
  variables?: NoInfer<Omit<Variables, 'after'>>,
): Pages<Shown<Edge>> & { data: Data | undefined } {
  const { data, pages } = usePager<Data, Edge>({ query, list, variables: variables ?? {}, isFeed: false });
  return { ...pages, data };
}
