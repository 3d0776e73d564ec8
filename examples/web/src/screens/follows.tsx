import { gql, type TypedDocumentNode } from '@apollo/client';
import { usePages } from 'fanline/react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { Screen, type TabList } from '../parts/screen.tsx';
import { profilePath } from '../paths.ts';
import { RemoveFollowerButton } from '../people/confirmed-buttons.tsx';
import { CONTACT_PAGE, type Contact, type ContactPage } from '../people/fragment.ts';
import { PeopleList } from '../people/people-list.tsx';
import { useMe } from '../shell/me.ts';

type Query = TypedDocumentNode<{ user: { id: string; page: ContactPage } | null }, { handle: string }>;

const queryOf = (field: string): Query => gql`
  query User_${field}($handle: String!, $after: String) {
    user(handle: $handle) { id page: ${field}(after: $after) { ...ContactPage } }
  }
  ${CONTACT_PAGE}
`;

const [FOLLOWERS, FOLLOWING] = [queryOf('followers'), queryOf('following')];

const removal = (person: Contact): ReactNode => <RemoveFollowerButton person={person} />;

function Follows({ label, query }: { label: string; query: Query }): ReactNode {
  const { handle = '' } = useParams();
  const pages = usePages(query, (data) => data.user?.page, { handle });
  const areMyFollowers = useMe().id === pages.data?.user?.id && query === FOLLOWERS;
  const tabs: TabList = [
    [`${profilePath(handle)}/followers`, 'Followers'],
    [`${profilePath(handle)}/following`, 'Following'],
  ];
  return (
    <Screen title={`@${handle}`} hasBack tabs={tabs}>
      <PeopleList
        label={label}
        pages={pages}
        action={areMyFollowers ? removal : undefined}
        whenEmpty="Nobody yet."
      />
    </Screen>
  );
}

export const Followers = (): ReactNode => <Follows label="Followers" query={FOLLOWERS} />;
export const Following = (): ReactNode => <Follows label="Following" query={FOLLOWING} />;
