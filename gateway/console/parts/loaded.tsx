// How a read, and a list of several pages, look while they wait and when they fail.
import type { ReactNode } from 'react';
import type { Answer } from '../use-answer.ts';
import type { Pages } from '../use-pages.ts';
import { Alert, Time } from './values.tsx';

interface LoadedProps<Data> {
  answer: Answer<Data>;
  children: (data: Data) => ReactNode;
}

export function Loaded<Data>({ answer, children }: LoadedProps<Data>): ReactNode {
  const { data, problem, readAt, reload } = answer;
  return (
    <>
      {problem && (
        <div className="notice" data-tone="bad">
          <p role="alert">
            {problem}{' '}
            {readAt && (
              <>
                What follows is from <Time at={readAt} />.
              </>
            )}
          </p>
          <button onClick={reload}>Try again</button>
        </div>
      )}
      {data === undefined ? !problem && <p className="quiet">Loading…</p> : children(data)}
    </>
  );
}

interface ListProps<Node> {
  pages: Pages<Node>;
  label: string;
  /** What to say if there is nothing. */
  empty: string;
  children: (node: Node) => ReactNode;
}

export function PagedList<Node>({ pages, label, empty, children }: ListProps<Node>): ReactNode {
  const { hasPaged, isPaging, pagingProblem, readMore } = pages;
  return (
    <Loaded answer={pages}>
      {({ edges, pageInfo: { hasNextPage } }) => (
        <>
          {edges.length === 0 ? (
            <p className="quiet">{hasNextPage ? 'None so far.' : empty}</p>
          ) : (
            <ul className="rows" aria-label={label}>
              {edges.map(({ cursor, node }) => (
                <li key={cursor}>{children(node)}</li>
              ))}
            </ul>
          )}
          <Alert>{pagingProblem}</Alert>
          {/* The button stays at the end, so that the focus is not lost with it. */}
          {(hasNextPage || hasPaged) && (
            <button className="more" aria-disabled={isPaging || !hasNextPage} onClick={readMore}>
              {hasNextPage ? 'Show more' : 'That is all'}
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}
