import { useState, type ReactNode } from 'react';
import { exactMatches } from '../exact-matches.ts';
import { Loaded, PagedList } from '../parts/loaded.tsx';
import { PERSON, PersonLink, type Person } from '../parts/person.tsx';
import { QueryForm } from '../parts/query-form.tsx';
import { Title } from '../parts/title.tsx';
import { useAnswer } from '../use-answer.ts';
import { pageOf, usePages } from '../use-pages.ts';

const SIMILAR = `query ($text: String!, $after: String) {
  page: findUsers(text: $text, after: $after) { ${pageOf(PERSON)} }
}`;

function Results({ text }: { text: string }): ReactNode {
  const exact = useAnswer((ask) => exactMatches(ask, text));
  const similar = usePages<Person>(SIMILAR, { text });
  return (
    <>
      <h2>Exact matches</h2>
      <div role="status">
        <Loaded answer={exact}>
          {(matches) =>
            matches.length === 0 ? (
              <p className="quiet">No account has this id, handle or subject.</p>
            ) : (
              <ul className="rows" aria-label="Exact matches">
                {matches.map(({ person, by }) => (
                  <li key={person.id} className="line">
                    <PersonLink person={person} />
                    <span className="quiet end">by {by.join(' and ')}</span>
                  </li>
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
      <h2>Handles and names that start with it</h2>
      <PagedList pages={similar} label="Similar names" empty="There are none.">
        {(person) => <PersonLink person={person} />}
      </PagedList>
    </>
  );
}

export function Find({ text }: { text: string }): ReactNode {
  const [repeats, setRepeats] = useState(0);
  return (
    <>
      <Title>Find an account</Title>
      <QueryForm
        screen="accounts"
        fields={{ text: { label: 'Handle, name, id or subject', value: text } }}
        action="Find"
        onRepeat={() => setRepeats(repeats + 1)}
      />
      {text && <Results key={`${repeats} ${text}`} text={text} />}
    </>
  );
}
