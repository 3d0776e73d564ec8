import { useGraphiQLActions } from '@graphiql/react';
import { useEffect, useState, type ReactNode } from 'react';
import type { Caller } from './caller.ts';
import { identify, type Identity } from './identity.ts';
import { Picker } from './picker.tsx';
import type { SocketState } from './subscribe.ts';

const SOCKET_TEXTS: Record<SocketState, string> = {
  closed: '',
  connecting: 'Connecting the subscription…',
  open: 'Listening. Each notice replaces the one before.',
  lost: 'The subscription has lost its connection, and is trying again.',
  reopened: 'Listening again. Notices from the time between are not sent.',
};

const CHECKING: Identity = { text: 'Checking the caller…', isProblem: false };

interface Props {
  caller: Caller;
  onPick: (caller: Caller) => void;
  socket: SocketState;
  /** How many requests have ended. Any of them may have made, renamed or deleted the caller's account. */
  settled: number;
}

/** Says who the caller is and how a subscription stands, and lets one be somebody else. */
export function CallerBar({ caller, onPick, socket, settled }: Props): ReactNode {
  const actions = useGraphiQLActions();
  const [known, setKnown] = useState<{ of: Caller; identity: Identity }>();
  const isLost = socket === 'lost';

  useEffect(() => {
    // While the server is away, the line about the socket says so, and this one keeps the name.
    if (isLost) return undefined;
    let isCurrent = true;
    void identify(caller).then((identity) => isCurrent && setKnown({ of: caller, identity }));
    return () => void (isCurrent = false);
  }, [caller, settled, isLost]);

  function pick(next: Caller): void {
    // An operation that went on would show one caller's data under another's name.
    actions.stop();
    onPick(next);
  }

  const { text, isProblem } = known?.of === caller ? known.identity : CHECKING;
  return (
    <>
      <h1 className="graphiql-sr-only">Fanline GraphiQL</h1>
      <p
        role="status"
        aria-label="Caller"
        className={isProblem ? 'caller-name caller-problem' : 'caller-name'}
      >
        {text}
      </p>
      <Picker caller={caller} onPick={pick} />
      <p role="status" aria-label="Subscription" className="socket-state" data-state={socket}>
        {SOCKET_TEXTS[socket]}
      </p>
    </>
  );
}
