import { gql, type TypedDocumentNode } from '@apollo/client';
import { useAccountActions, usePages } from 'fanline/react';
import type { ReactNode } from 'react';
import { Screen } from '../parts/screen.tsx';
import { PersonAction } from '../people/buttons.tsx';
import { CONTACT_PAGE, type Contact, type ContactPage } from '../people/fragment.ts';
import { PeopleList } from '../people/people-list.tsx';
import { useMe } from '../shell/me.ts';
import { INBOX_TABS } from './inbox.tsx';

const REQUESTS: TypedDocumentNode<{ followRequests: ContactPage }> = gql`
  query Requests($after: String) {
    followRequests(after: $after) {
      ...ContactPage
    }
  }
  ${CONTACT_PAGE}
`;

/** An answered row stays where it is, with its buttons off, so that no other request moves under the pointer. */
function Answer({ person }: { person: Contact }): ReactNode {
  const { acceptFollowRequest, removeFollower } = useAccountActions();
  const { requestedBy, followedBy } = person.relationship;
  const isOff = !requestedBy;
  return (
    <span className="answers">
      <PersonAction
        {...{ person, isOff }}
        name={followedBy ? 'Accepted' : 'Accept'}
        act={acceptFollowRequest}
        className={isOff ? undefined : 'primary'}
      />
      <PersonAction
        {...{ person, isOff }}
        name={isOff && !followedBy ? 'Declined' : 'Decline'}
        act={removeFollower}
      />
    </span>
  );
}

export function Requests(): ReactNode {
  const pages = usePages(REQUESTS, (data) => data.followRequests);
  const whenEmpty = useMe().isPrivate
    ? 'Nobody is waiting.'
    : 'Your account is public, so people follow you without asking.';
  return (
    <Screen title="Inbox" tabs={INBOX_TABS}>
      <PeopleList
        label="Follow requests"
        pages={pages}
        whenEmpty={whenEmpty}
        action={(person) => <Answer person={person} />}
      />
    </Screen>
  );
}
