import { badInput } from '../errors/errors.ts';
import { parseId } from '../postgres/ids.ts';

export const MAX_PAGE = 100;

export interface PageArgs {
  first?: number | null;
  after?: string | null;
}

export interface Connection<Edge> {
  edges: Edge[];
  pageInfo: {
    hasNextPage: boolean;
    hasPreviousPage: boolean;
    startCursor: string | null;
    endCursor: string | null;
    /** A cursor that may name a hidden row. `sealingCursors` makes the `endCursor` from it. */
    stoppedAt: string | null;
  };
}

export function pageSize({ first }: PageArgs, whenNull = 20): number {
  const size = first ?? whenNull;
  if (size < 0 || size > MAX_PAGE) throw badInput('first', `must be from 0 to ${MAX_PAGE}`);
  return size;
}

/** A cursor holds the values that its list is sorted by. `kind` names the sort of list, so that another list can refuse the cursor. */
export const encodeCursor = (kind: string, ...parts: (bigint | number | string)[]): string =>
  Buffer.from(`${kind}:${parts.join(':')}`).toString('base64url');

/** None unless the cursor is of this kind and has this many parts. */
export function cursorParts(kind: string, cursor: string, count = 2): string[] {
  const [found, ...parts] = Buffer.from(cursor, 'base64url').toString().split(':');
  return found === kind && parts.length === count ? parts : [];
}

export const badCursor = (field = 'after'): Error => badInput(field, 'is not a cursor of this list');

export function decodeCursor(kind: string, cursor: string, field?: string): [bigint, bigint] {
  const [a, b] = cursorParts(kind, cursor).map(parseId);
  if (a == null || b == null) throw badCursor(field);
  return [a, b];
}

/**
 * Builds a page. Fetch one edge more than the page size: the extra one tells whether a next page exists.
 * `stoppedAt` is the cursor at which the search gave up, if it did so before the page was full.
 */
export function toConnection<Edge extends { cursor: string }>(
  found: Edge[],
  size: number,
  { after }: PageArgs,
  stoppedAt: string | null,
): Connection<Edge> {
  const edges = found.slice(0, size);
  return {
    edges,
    pageInfo: {
      hasNextPage: found.length > size || stoppedAt !== null,
      hasPreviousPage: after != null,
      startCursor: edges[0]?.cursor ?? null,
      endCursor: edges.at(-1)?.cursor ?? null,
      stoppedAt,
    },
  };
}
