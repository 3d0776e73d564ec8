import { useState } from 'react';
import { useAsk } from './session.ts';
import { useAnswer, type Answer } from './use-answer.ts';

interface Page<Node> {
  edges: { cursor: string; node: Node }[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** The selection of a `Page` whose nodes have these fields. */
export const pageOf = (fields: string): string =>
  `edges { cursor node { ${fields} } } pageInfo { hasNextPage endCursor }`;

export interface Pages<Node> extends Answer<Page<Node>> {
  hasPaged: boolean;
  isPaging: boolean;
  pagingProblem?: string;
  readMore: () => void;
}

interface Paging<Node> {
  /** The first page that this continues. A fresh first page starts the list again. */
  from?: Page<Node>;
  whole?: Page<Node>;
  isPaging?: boolean;
  problem?: string;
}

/**
 * A list's pages as one. The query takes `$after`, and names its list `page`, at the top or in an object that it names `owner`.
 * A list that is null, as that of an account which has just been erased, is empty. An `after` among the variables starts it there.
 */
export function usePages<Node>(
  query: string,
  variables: Record<string, unknown> = {},
  everyMs?: number,
): Pages<Node> {
  const ask = useAsk();
  async function read(after: string | null): Promise<Page<Node>> {
    type Data = { page?: Page<Node> | null; owner?: Data | null };
    const data = await ask<Data>(query, { ...variables, after: after ?? variables.after });
    return (data.owner ?? data).page ?? { edges: [], pageInfo: { hasNextPage: false, endCursor: null } };
  }
  const first = useAnswer(() => read(null), everyMs);
  const [latest, setPaging] = useState<Paging<Node>>({});
  const from = first.data;
  const { whole = from, isPaging = false, problem } = latest.from === from ? latest : {};

  function readMore(): void {
    if (isPaging || !whole?.pageInfo.hasNextPage) return;
    setPaging({ from, whole, isPaging: true });
    read(whole.pageInfo.endCursor).then(
      ({ edges, pageInfo }) => setPaging({ from, whole: { edges: [...whole.edges, ...edges], pageInfo } }),
      (failure: Error) => setPaging({ from, whole, problem: failure.message }),
    );
  }

  return { ...first, data: whole, hasPaged: whole !== from, isPaging, pagingProblem: problem, readMore };
}
