import { useRef, useState, type ReactNode, type SubmitEvent } from 'react';
import { Alert } from '../parts/values.tsx';

interface Props {
  /** Why the last session ended, if not by choice. */
  notice?: string;
  onSubmit: (credential: string) => Promise<void>;
}

export function SignIn({ notice, onSubmit }: Props): ReactNode {
  // React would copy a controlled field's text into an attribute.
  const field = useRef<HTMLInputElement>(null);
  const [problem, setProblem] = useState(notice);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    setProblem(undefined);
    onSubmit(field.current?.value ?? '').catch((failure: Error) => setProblem(failure.message));
  }

  return (
    <main className="sign-in">
      <form className="card stack" onSubmit={submit}>
        <h1 className="brand">
          <img src="icon.svg" alt="" width="28" height="28" /> Fanline console
        </h1>
        <label>
          Staff token or service key
          <input ref={field} type="password" required autoFocus autoComplete="off" aria-describedby="help" />
        </label>
        <Alert>{problem}</Alert>
        <button className="primary">Sign in</button>
        <p id="help" className="quiet">
          It is not stored, so a reload signs you out. Under <code>fanline dev</code>, this prints a token:{' '}
          <code>npx fanline token me --admin</code>
        </p>
      </form>
    </main>
  );
}
