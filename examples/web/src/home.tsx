import { gql, type TypedDocumentNode } from '@apollo/client';
import { useMutation, useQuery } from '@apollo/client/react';
import type { ReactNode } from 'react';
import { Feed } from './feed.tsx';
import { PERSON, type Person } from './fragments.ts';
import { Counts, PersonRow, type Counted } from './person.tsx';
import { Problem } from './problem.tsx';
import { Profile } from './profile.tsx';
import { Requests } from './requests.tsx';
import { useOpenHandle } from './route.ts';
import { Suggestions } from './suggestions.tsx';

const ME: TypedDocumentNode<{ me: (Person & Counted) | null }, Record<string, never>> = gql`
  query Me {
    me {
      ...Person
      postCount
      followerCount
      followingCount
    }
  }
  ${PERSON}
`;

const CREATE_ACCOUNT: TypedDocumentNode<unknown, { handle: string }> = gql`
  mutation CreateAccount($handle: String!) {
    createAccount(input: { handle: $handle }) {
      user {
        id
      }
    }
  }
`;

function SignUp({ handle }: { handle: string }): ReactNode {
  const [create, { error }] = useMutation(CREATE_ACCOUNT, { errorPolicy: 'all', refetchQueries: [ME] });
  return (
    <main className="card note">
      <p>This sign-in has no account yet.</p>
      <button className="primary" onClick={() => void create({ variables: { handle } })}>
        Create @{handle}
      </button>
      <Problem error={error} />
    </main>
  );
}

export function Home({ subject }: { subject: string }): ReactNode {
  const { data, error } = useQuery(ME);
  const handle = useOpenHandle();
  if (!data) return <Problem error={error} />;
  const { me } = data;
  if (!me) return <SignUp handle={subject} />;

  return (
    <div className="columns">
      <main>{handle ? <Profile key={handle} handle={handle} me={me} /> : <Feed me={me} />}</main>
      <aside>
        <section className="card me">
          <PersonRow person={me} />
          <Counts of={me} />
        </section>
        <Requests />
        <Suggestions />
      </aside>
    </div>
  );
}
