import { useState } from 'react';
import { useAnswer, type Answer } from './use-answer.ts';

export interface Page<Node> {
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

/** A list's pages as one. A list that is null, as that of an account which has just been erased, is empty. */
export function usePages<Node>(
  readPage: (after: string | null) => Promise<Page<Node> | null | undefined>,
  everyMs?: number,
): Pages<Node> {
  const read = async (after: string | null): Promise<Page<Node>> =>
    (await readPage(after)) ?? { edges: [], pageInfo: { hasNextPage: false, endCursor: null } };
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
