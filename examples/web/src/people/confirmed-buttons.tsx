// Neither a block nor a removal can be fully taken back, so each asks first.
import { useAccountActions } from 'fanline/react';
import { useState, type ReactNode } from 'react';
import { Button } from '../parts/button.tsx';
import { Confirm } from '../parts/dialog.tsx';
import { useReport } from '../shell/toasts.tsx';
import type { Contact } from './fragment.ts';

export function BlockButton({ person: { id, handle, relationship } }: { person: Contact }): ReactNode {
  const { block, unblock } = useAccountActions();
  const report = useReport();
  const [isAsking, setAsking] = useState(false);
  const name = relationship.blocking ? 'Unblock' : 'Block';
  return (
    <>
      <Button
        aria-label={`${name} @${handle}`}
        onClick={() => (relationship.blocking ? report(unblock(id)) : setAsking(true))}
      >
        {name}
      </Button>
      {isAsking && (
        <Confirm
          title={`Block @${handle}?`}
          action="Block"
          onConfirm={() => report(block(id))}
          onClose={() => setAsking(false)}
        >
          Follows between you end, and neither of you sees the other’s posts.
        </Confirm>
      )}
    </>
  );
}

export function RemoveFollowerButton({
  person: { id, handle, relationship },
}: {
  person: Contact;
}): ReactNode {
  const { removeFollower } = useAccountActions();
  const report = useReport();
  const [isAsking, setAsking] = useState(false);
  const name = relationship.followedBy ? 'Remove' : 'Removed';
  return (
    <>
      <Button
        aria-label={`${name} @${handle}`}
        isOff={!relationship.followedBy}
        onClick={() => setAsking(true)}
      >
        {name}
      </Button>
      {isAsking && (
        <Confirm
          title={`Remove @${handle}?`}
          action="Remove"
          onConfirm={() => report(removeFollower(id))}
          onClose={() => setAsking(false)}
        >
          They stop following you, and are not told.
        </Confirm>
      )}
    </>
  );
}
