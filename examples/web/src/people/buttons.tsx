import { useAccountActions } from 'fanline/react';
import type { ReactNode } from 'react';
import { Button } from '../parts/button.tsx';
import { useMe } from '../shell/me.ts';
import { useReport } from '../shell/toasts.tsx';
import type { Contact, Person } from './fragment.ts';

interface ActionProps {
  person: Person;
  name: string;
  act: (userId: string) => Promise<unknown>;
  className?: string;
  isOff?: boolean;
}

/** A list has one of these in each row, so its name for a screen reader says whose it is. */
export function PersonAction({ person, name, act, ...props }: ActionProps): ReactNode {
  const report = useReport();
  return (
    <Button {...props} aria-label={`${name} @${person.handle}`} onClick={() => report(act(person.id))}>
      {name}
    </Button>
  );
}

export function FollowButton({ person }: { person: Contact }): ReactNode {
  const { follow, unfollow } = useAccountActions();
  const { following, requested, blocking } = person.relationship;
  if (useMe().id === person.id || blocking) return null;
  if (following || requested)
    return <PersonAction person={person} name={following ? 'Unfollow' : 'Withdraw'} act={unfollow} />;
  return (
    <PersonAction
      person={person}
      name={person.isPrivate ? 'Request' : 'Follow'}
      act={follow}
      className="primary"
    />
  );
}

export function MuteButton({ person }: { person: Contact }): ReactNode {
  const { mute, unmute } = useAccountActions();
  const { muting } = person.relationship;
  return <PersonAction person={person} name={muting ? 'Unmute' : 'Mute'} act={muting ? unmute : mute} />;
}

/** In the list of close friends its name is short, which leaves room for the person's on a phone. */
export function CloseFriendButton({ person, isInList }: { person: Contact; isInList?: boolean }): ReactNode {
  const { setCloseFriend } = useAccountActions();
  const { closeFriend } = person.relationship;
  const name = (closeFriend ? 'Remove' : 'Add') + (isInList ? '' : ' close friend');
  return <PersonAction person={person} name={name} act={(id) => setCloseFriend(id, !closeFriend)} />;
}
