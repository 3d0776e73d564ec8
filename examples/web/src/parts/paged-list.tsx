import type { Pages } from 'fanline/react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Button } from './button.tsx';
import { Failure, Loading } from './status.tsx';

/** Loads the next page as the end of the list comes near. */
function More({ pages: { isLoading, loadMore, edges } }: { pages: Pages<unknown> }): ReactNode {
  const end = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (isLoading || !end.current) return undefined;
    const observer = new IntersectionObserver(
      (entries) => entries.some((it) => it.isIntersecting) && void loadMore(),
      {
        rootMargin: '600px',
      },
    );
    observer.observe(end.current);
    return () => observer.disconnect();
  }, [isLoading, loadMore, edges]);
  return (
    <div className="note" ref={end}>
      <Button isOff={isLoading} onClick={() => void loadMore()}>
        {isLoading ? 'Loading…' : 'Show more'}
      </Button>
    </div>
  );
}

interface Props<Edge> {
  label: string;
  pages: Pages<Edge>;
  keyOf: (edge: Edge) => string;
  whenEmpty: string;
  whenHidden?: string;
  children: (edge: Edge) => ReactNode;
}

export function PagedList<Edge>({
  label,
  pages,
  keyOf,
  whenEmpty,
  whenHidden,
  children,
}: Props<Edge>): ReactNode {
  const { edges, error, hasMore, isHidden, isLoading, isStale } = pages;
  const failure = error && <Failure error={error} retry={pages.retry} />;
  const isFailureAbove = isStale && edges.length > 0;
  function ending(): ReactNode {
    if (failure) return isFailureAbove && !hasMore ? null : failure;
    if (hasMore) return <More pages={pages} />;
    if (edges.length > 0) return null;
    if (isLoading) return <Loading />;
    return <p className="note">{isHidden ? (whenHidden ?? 'This is not available.') : whenEmpty}</p>;
  }
  return (
    <>
      {isFailureAbove && failure}
      {edges.length > 0 && (
        <ul className="rows" aria-label={label}>
          {edges.map((edge) => (
            <li key={keyOf(edge)} data-row={keyOf(edge)} tabIndex={-1}>
              {children(edge)}
            </li>
          ))}
        </ul>
      )}
      {ending()}
    </>
  );
}
