import { useState, type ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { Failures } from './cases/failures.tsx';
import { SignIn } from './screens/sign-in.tsx';
import { openSession, SessionContext, type Session } from './session.ts';
import { Shell } from './shell.tsx';
import './styles/page.css';
import './styles/parts.css';
import './styles/cases.css';

function Console(): ReactNode {
  const [{ session, notice }, setState] = useState<{ session?: Session; notice?: string }>({});

  async function signIn(credential: string): Promise<void> {
    const opened: Session = await openSession(credential, (reason) =>
      // A late refusal of an earlier credential must not end this session.
      setState((now) => (now.session === opened ? { notice: `You were signed out. ${reason}` } : now)),
    );
    setState({ session: opened });
  }

  if (!session) return <SignIn notice={notice} onSubmit={signIn} />;
  return (
    <SessionContext value={session}>
      <Shell name={session.name} onSignOut={() => setState({})} />
    </SessionContext>
  );
}

// A browser may keep a page that was left, with its memory, for the Back button.
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
createRoot(document.getElementById('console') as HTMLElement).render(
  <>
    <Console />
    <Failures />
  </>,
);
