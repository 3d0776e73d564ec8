import { gql, type TypedDocumentNode } from '@apollo/client';
import { usePages } from 'fanline/react';
import type { ComponentType, ReactNode } from 'react';
import { Screen } from '../parts/screen.tsx';
import { CloseFriendButton, MuteButton } from '../people/buttons.tsx';
import { BlockButton } from '../people/confirmed-buttons.tsx';
import { CONTACT_PAGE, type Contact, type ContactPage } from '../people/fragment.ts';
import { PeopleList } from '../people/people-list.tsx';

function screenOf(
  field: string,
  title: string,
  whenEmpty: string,
  Action: ComponentType<{ person: Contact }>,
): () => ReactNode {
  const query: TypedDocumentNode<{ page: ContactPage }> = gql`
    query My_${field}($after: String) { page: ${field}(after: $after) { ...ContactPage } }
    ${CONTACT_PAGE}
  `;
  return function SettingsPeople() {
    const pages = usePages(query, (data) => data.page);
    return (
      <Screen title={title} hasBack>
        <PeopleList
          label={title}
          pages={pages}
          whenEmpty={whenEmpty}
          action={(person) => <Action person={person} />}
        />
      </Screen>
    );
  };
}

export const CloseFriends = screenOf(
  'closeFriends',
  'Close friends',
  'Open a follower’s profile to make them a close friend.',
  ({ person }) => <CloseFriendButton person={person} isInList />,
);
export const Muted = screenOf('mutedUsers', 'Muted accounts', 'You have muted nobody.', MuteButton);
export const Blocked = screenOf('blockedUsers', 'Blocked accounts', 'You have blocked nobody.', BlockButton);
