import type { ReactNode } from 'react';
import { Confirmed } from './confirm.tsx';
import type { Person } from './person.tsx';

const SUSPEND = `mutation ($id: ID!, $suspended: Boolean!) {
  setSuspended(userId: $id, suspended: $suspended) { user { id } }
}`;
const ERASE = 'mutation ($id: ID!) { eraseAccount(userId: $id) { deletedId } }';

interface Props {
  person: Person;
  onDone: (state: 'suspended' | 'restored' | 'erased') => void;
}

export function AccountActions({ person: { id, handle, isSuspended }, onDone }: Props): ReactNode {
  const action = isSuspended ? 'Restore' : 'Suspend';
  return (
    <>
      <Confirmed
        action={action}
        question={`${action} @${handle}?`}
        isHarmless={isSuspended}
        run={(ask) => ask(SUSPEND, { id, suspended: !isSuspended })}
        onDone={() => onDone(isSuspended ? 'restored' : 'suspended')}
      >
        <p>
          {isSuspended
            ? 'The account and its posts show again at once, and it can write again.'
            : 'The account and its posts are hidden from others at once, and it cannot write. Its follows stay, and you can restore it.'}
        </p>
      </Confirmed>
      <Confirmed
        action="Erase"
        question={`Erase @${handle} for good?`}
        mustType={handle}
        run={(ask) => ask(ERASE, { id })}
        onDone={() => onDone('erased')}
      >
        <p>Its profile, posts, reactions and follows are removed. This cannot be undone.</p>
        <p>
          Its handle and subject become free, so the person can sign up again. To keep them out, suspend the
          account first.
        </p>
      </Confirmed>
    </>
  );
}
