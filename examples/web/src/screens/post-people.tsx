import { gql, type TypedDocumentNode } from '@apollo/client';
import { usePages } from 'fanline/react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { Screen } from '../parts/screen.tsx';
import { CONTACT_PAGE, type ContactPage } from '../people/fragment.ts';
import { PeopleList } from '../people/people-list.tsx';

type Query = TypedDocumentNode<{ post: { page: ContactPage } | null }, { id: string }>;

const queryOf = (field: string): Query => gql`
  query Post_${field}($id: ID!, $after: String) {
    post(id: $id) { id page: ${field}(after: $after) { ...ContactPage } }
  }
  ${CONTACT_PAGE}
`;

const [REACTORS, REPOSTERS] = [queryOf('reactors'), queryOf('reposters')];

function PostPeople({ title, query }: { title: string; query: Query }): ReactNode {
  const { id = '' } = useParams();
  const pages = usePages(query, (data) => data.post?.page, { id });
  return (
    <Screen title={title} hasBack>
      <PeopleList label={title} pages={pages} whenEmpty="Nobody yet." />
    </Screen>
  );
}

export const Likes = (): ReactNode => <PostPeople title="Liked by" query={REACTORS} />;
export const Reposts = (): ReactNode => <PostPeople title="Reposted by" query={REPOSTERS} />;
