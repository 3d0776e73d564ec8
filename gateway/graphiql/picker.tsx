import { useEffect, useState, type ReactNode, type SubmitEvent } from 'react';
import { askForToken, FIRST_ACCOUNT, NO_TOKEN, OFFERS_TOKENS, type Caller } from './caller.ts';
import { HeadersForm } from './headers-form.tsx';
import { handlesLike } from './identity.ts';

interface Props<Current = Caller> {
  caller: Current;
  onPick: (caller: Caller) => void;
}

const TYPING_PAUSE_MS = 150;

function AccountForm({ caller, onPick }: Props<Caller & { kind: 'account' }>): ReactNode {
  const [name, setName] = useState('');
  const [handles, setHandles] = useState<string[]>([]);
  const [problem, setProblem] = useState('');

  useEffect(() => {
    let isCurrent = true;
    const suggest = async (): Promise<void> => {
      const found = name.trim() ? await handlesLike(name.trim(), caller) : [];
      if (isCurrent) setHandles(found);
    };
    const timer = setTimeout(() => void suggest(), TYPING_PAUSE_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [name, caller]);

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    askForToken({ account: name.trim() }).then(
      ({ subject }) => {
        setName('');
        setProblem('');
        onPick({ kind: 'account', subject });
      },
      (error: Error) => setProblem(error.message),
    );
  }

  return (
    <form onSubmit={submit}>
      <input
        aria-label="Handle or subject"
        placeholder="@handle or subject"
        list="handles"
        required
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        value={name}
        onChange={({ target }) => {
          setName(target.value);
          setProblem('');
        }}
      />
      <datalist id="handles">
        {handles.map((handle) => (
          <option key={handle} value={handle} />
        ))}
      </datalist>
      <button>Switch</button>
      {problem && (
        <span role="alert" className="caller-problem">
          {problem}
        </span>
      )}
    </form>
  );
}

/** The fields take effect as they change, so that a token which has been pasted is never left unused. */
function TokenFields({ caller, onPick }: Props<Caller & { kind: 'token' }>): ReactNode {
  return (
    <form onSubmit={(event) => event.preventDefault()}>
      <input
        type="password"
        aria-label="Token or service key"
        placeholder="Token or service key"
        autoComplete="off"
        value={caller.token}
        onChange={({ target }) => onPick({ ...caller, token: target.value.trim().replace(/^Bearer +/i, '') })}
      />
      <input
        aria-label="Acts as this subject, with the service key"
        title="With the service key: the subject to act as"
        placeholder="Acts as"
        autoComplete="off"
        autoCapitalize="none"
        spellCheck={false}
        value={caller.actAs}
        onChange={({ target }) => onPick({ ...caller, actAs: target.value })}
      />
    </form>
  );
}

export function Picker({ caller, onPick }: Props): ReactNode {
  const [lastAccount, setLastAccount] = useState(FIRST_ACCOUNT);
  if (caller.kind === 'account' && caller !== lastAccount) setLastAccount(caller);
  const choices: [string, Caller][] = [
    ['An account', lastAccount],
    ['Staff', { kind: 'staff' }],
    ['Signed out', { kind: 'nobody' }],
    ['A pasted token', NO_TOKEN],
  ];
  return (
    <div className="caller-picker">
      {OFFERS_TOKENS && (
        <select
          aria-label="Call as"
          value={caller.kind}
          onChange={({ target }) => onPick(choices[target.selectedIndex]?.[1] ?? caller)}
        >
          {choices.map(([label, { kind }]) => (
            <option key={kind} value={kind}>
              {label}
            </option>
          ))}
        </select>
      )}
      {caller.kind === 'account' && <AccountForm caller={caller} onPick={onPick} />}
      {caller.kind === 'token' && <TokenFields caller={caller} onPick={onPick} />}
      {/* New headers count as a new caller, so that the schema is read again with them. */}
      <HeadersForm onChange={() => onPick({ ...caller })} />
    </div>
  );
}
