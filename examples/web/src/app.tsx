import { ApolloProvider } from '@apollo/client/react';
import { Fanline, FanlineProvider } from 'fanline/react';
import { useState, type ReactNode } from 'react';
import { HashRouter } from 'react-router';
import { Screens } from './screens.tsx';
import { Shell } from './shell/shell.tsx';
import { Toasts } from './shell/toasts.tsx';
import { tokenGetterOf } from './sign-in.ts';

const signIn = (subject: string): { subject: string; fanline: Fanline } => ({
  subject,
  fanline: new Fanline({
    uri: '/graphql',
    getToken: tokenGetterOf(subject),
    drafts: { storage: sessionStorage, account: subject },
  }),
});

export function App({ subjects }: { subjects: string[] }): ReactNode {
  // The choice is kept for each browser tab, so that one can post while another watches.
  const [{ subject, fanline }, setSession] = useState(() =>
    signIn(subjects.find((it) => it === sessionStorage.getItem('subject')) ?? String(subjects[0])),
  );
  function switchTo(next: string): void {
    fanline.close();
    sessionStorage.setItem('subject', next);
    setSession(signIn(next));
  }
  const accountPicker = (
    <div className="account">
      <label className="quiet small" htmlFor="account">
        Account
      </label>
      <select id="account" value={subject} onChange={(event) => switchTo(event.target.value)}>
        {subjects.map((it) => (
          <option key={it}>{it}</option>
        ))}
      </select>
    </div>
  );

  return (
    <FanlineProvider fanline={fanline}>
      <ApolloProvider client={fanline.client}>
        <HashRouter useTransitions={false}>
          <Toasts>
            <Shell subject={subject} accountPicker={accountPicker}>
              <Screens />
            </Shell>
          </Toasts>
        </HashRouter>
      </ApolloProvider>
    </FanlineProvider>
  );
}
