import { gql, type TypedDocumentNode } from '@apollo/client';
import { useFanline, usePages } from 'fanline/react';
import { useState, type ReactNode } from 'react';
import { useParams } from 'react-router';
import { Screen } from '../parts/screen.tsx';
import { PersonAction } from '../people/buttons.tsx';
import { CONTACT_PAGE, type Contact, type ContactPage } from '../people/fragment.ts';
import { PeopleList } from '../people/people-list.tsx';
import { FoundPeople, SearchBox } from '../people/people-search.tsx';
import { ListButtons } from './list-buttons.tsx';
import { listTabs } from './list.tsx';

const MEMBERS: TypedDocumentNode<
  { userList: { name: string; members: ContactPage } | null },
  { id: string }
> = gql`
  query ListMembers($id: ID!, $after: String) {
    userList(id: $id) {
      id
      name
      members(first: 100, after: $after) {
        ...ContactPage
      }
    }
  }
  ${CONTACT_PAGE}
`;

const mutationOf = (field: string): TypedDocumentNode<unknown, { id: string; userId: string }> => gql`
  mutation List_${field}($id: ID!, $userId: ID!) { ${field}(id: $id, userId: $userId) { list { id } } }
`;

const [ADD, REMOVE] = [mutationOf('addToUserList'), mutationOf('removeFromUserList')];

export function ListMembers(): ReactNode {
  const { id = '' } = useParams();
  const fanline = useFanline();
  const [text, setText] = useState('');
  const members = usePages(MEMBERS, (data) => data.userList?.members, { id });
  const name = members.data?.userList?.name;

  function membership(person: Contact): ReactNode {
    const isMember = members.edges.some(({ node }) => node.id === person.id);
    const act = (userId: string): Promise<unknown> =>
      fanline.write({
        mutation: isMember ? REMOVE : ADD,
        variables: { id, userId },
        target: id,
        rereads: ['members'],
      });
    return (
      <PersonAction
        person={person}
        name={isMember ? 'Remove' : 'Add'}
        act={act}
        className={isMember ? undefined : 'primary'}
      />
    );
  }

  return (
    <Screen
      title={name ?? 'List'}
      hasBack
      tabs={listTabs(id)}
      action={name && <ListButtons id={id} name={name} />}
    >
      {name && <SearchBox label="Find people to add" text={text} onSearch={setText} />}
      {text.trim() ? (
        <FoundPeople text={text.trim()} action={membership} />
      ) : (
        <PeopleList
          label="Members"
          pages={members}
          action={membership}
          whenEmpty="No members yet."
          whenHidden="You have no such list."
        />
      )}
    </Screen>
  );
}
