import { gql, type TypedDocumentNode } from '@apollo/client';
import { useQuery } from '@apollo/client/react';
import { useFanline } from 'fanline/react';
import { List } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link, useNavigate } from 'react-router';
import { Field, Form } from '../parts/form.tsx';
import { Screen } from '../parts/screen.tsx';
import { Pending } from '../parts/status.tsx';
import { listPath } from '../paths.ts';

const LISTS: TypedDocumentNode<{ userLists: { id: string; name: string }[] }, Record<string, never>> = gql`
  query Lists {
    userLists {
      id
      name
    }
  }
`;

const CREATE_LIST: TypedDocumentNode<{ createUserList: { list: { id: string } } }, { name: string }> = gql`
  mutation CreateList($name: String!) {
    createUserList(name: $name) {
      list {
        id
      }
    }
  }
`;

export function Lists(): ReactNode {
  const fanline = useFanline();
  const navigate = useNavigate();
  const query = useQuery(LISTS, { fetchPolicy: 'network-only', nextFetchPolicy: 'cache-first' });
  const [name, setName] = useState('');
  async function create(): Promise<void> {
    const { createUserList } = await fanline.write({ mutation: CREATE_LIST, variables: { name } });
    await navigate(`${listPath(createUserList.list.id)}/members`);
  }
  const lists = query.data?.userLists;
  return (
    <Screen title="Lists">
      <Form action="Create" onSubmit={create} isOneLine>
        <Field label="Name of a new list" name="name" value={name} onChange={setName} required />
      </Form>
      {!lists && <Pending query={query} />}
      {lists?.length === 0 && (
        <p className="note">A list is a feed of the people you choose. Only you see it.</p>
      )}
      {lists?.map((list) => (
        <Link key={list.id} className="link-row" to={listPath(list.id)}>
          <List size={20} /> <bdi>{list.name}</bdi>
        </Link>
      ))}
    </Screen>
  );
}
