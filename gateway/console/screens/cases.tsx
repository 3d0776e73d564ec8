import { useState, type ReactNode } from 'react';
import { CASE, readCase, type Case } from '../cases/case.ts';
import { Desk } from '../cases/desk.tsx';
import { Loaded } from '../parts/loaded.tsx';
import { useReasons } from '../parts/moderation.tsx';
import { Title } from '../parts/title.tsx';
import { Alert, counted } from '../parts/values.tsx';
import { linkTo } from '../route.ts';
import { useAnswer } from '../use-answer.ts';
import { pageOf, usePages } from '../use-pages.ts';

const QUEUE = `query ($isOpen: Boolean, $after: String) {
  page: moderationCases(isOpen: $isOpen, after: $after) { ${pageOf(CASE)} }
}`;

function Queue({ isOpen, reasons }: { isOpen: boolean; reasons: string[] }): ReactNode {
  // Back from a link in a case returns to that case.
  const [after] = useState(() => history.state as string | null);
  const pages = usePages<Case>(QUEUE, { isOpen, after });
  const { pagingProblem, readMore } = pages;
  function end(undecided: number): ReactNode {
    if (pagingProblem)
      return (
        <>
          <Alert>{pagingProblem}</Alert>
          <button className="more" onClick={readMore}>
            Try again
          </button>
        </>
      );
    if (pages.data?.pageInfo.hasNextPage) return <p className="quiet">Loading…</p>;
    return (
      <p>
        {undecided > 0 && `You have left ${counted(undecided, 'case')} undecided. `}Refresh starts the queue
        again.
      </p>
    );
  }
  return (
    <Loaded answer={pages}>
      {({ edges, pageInfo }) => (
        <Desk
          cases={edges.map(({ node }) => node)}
          reasons={reasons}
          queue={{
            hasMore: pageInfo.hasNextPage,
            endCursor: pageInfo.endCursor,
            readMore,
            end,
            keepPlace: (at) => history.replaceState(edges[at - 1]?.cursor ?? after, ''),
          }}
        />
      )}
    </Loaded>
  );
}

function One({ id, reasons }: { id: string; reasons: string[] }): ReactNode {
  const answer = useAnswer((ask) => readCase(ask, id));
  return (
    <Loaded answer={answer}>
      {(item) =>
        item ? (
          <Desk cases={[item]} reasons={reasons} />
        ) : (
          <p className="card">
            There is no case about <code>{id}</code>. Nobody has reported it, and nothing has been decided.
          </p>
        )
      }
    </Loaded>
  );
}

const QUEUES = { open: 'Open', closed: 'Closed' };

/** `id` is a queue's name, or the id of a post, an account or a space. */
export function Cases({ id = 'open' }: { id?: string }): ReactNode {
  const [refreshes, setRefreshes] = useState(0);
  const [answer, key] = [useReasons(), `${id} ${refreshes}`];
  function refresh(): void {
    history.replaceState(null, '');
    setRefreshes(refreshes + 1);
  }
  return (
    <>
      <div className="line">
        <Title>Cases</Title>
        <nav className="tabs" aria-label="Queues">
          {Object.entries(QUEUES).map(([name, label]) => (
            <a key={name} href={linkTo(`cases/${name}`)} aria-current={name === id ? 'page' : undefined}>
              {label}
            </a>
          ))}
        </nav>
        <button className="end" onClick={refresh}>
          Refresh
        </button>
      </div>
      <Loaded answer={answer}>
        {(reasons) =>
          Object.hasOwn(QUEUES, id) ? (
            <Queue key={key} isOpen={id === 'open'} reasons={reasons} />
          ) : (
            <One key={key} id={id} reasons={reasons} />
          )
        }
      </Loaded>
    </>
  );
}
