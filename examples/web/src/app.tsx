import { ApolloProvider } from '@apollo/client/react';
import { useMemo, useState, type ReactNode } from 'react';
import { createApolloClient } from './client.ts';
import { Home } from './home.tsx';

export interface SignIn {
  subject: string;
  token: string;
}

export function App({ signIns }: { signIns: [SignIn, ...SignIn[]] }): ReactNode {
  // Kept for each browser tab, so that one can post while another watches.
  const [chosen, setChosen] = useState(sessionStorage.getItem('subject'));
  const { subject, token } = signIns.find((signIn) => signIn.subject === chosen) ?? signIns[0];
  const client = useMemo(() => createApolloClient(token), [token]);
  const choose = (next: string): void => {
    sessionStorage.setItem('subject', next);
    setChosen(next);
  };

  return (
    <>
      <header className="top">
        <nav>
          <a className="brand" href="#/">
            Fanline
          </a>
          <a className="quiet" href="/graphql">
            GraphiQL
          </a>
          <select aria-label="Account" value={subject} onChange={(event) => choose(event.target.value)}>
            {signIns.map((signIn) => (
              <option key={signIn.subject}>{signIn.subject}</option>
            ))}
          </select>
        </nav>
      </header>
      <ApolloProvider client={client} key={subject}>
        <Home subject={subject} />
      </ApolloProvider>
    </>
  );
}
