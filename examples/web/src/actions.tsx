import { gql, type TypedDocumentNode } from '@apollo/client';
import { useMutation } from '@apollo/client/react';
import type { ReactNode } from 'react';
import { RELATED, type Person, type Related } from './fragments.ts';
import { Problem } from './problem.tsx';

type Mutation =
  | `${'' | 'un'}${'follow' | 'block' | 'mute'}`
  | 'acceptFollowRequest'
  | 'removeFollower'
  | 'dismissSuggestion';

// They all take a userId and give the same payload; gql returns the same document for the same text.
const documentOf = (mutation: Mutation): TypedDocumentNode<unknown, { id: string }> => gql`
  mutation ${mutation}($id: ID!) {
    ${mutation}(userId: $id) { user { ...Related } }
  }
  ${RELATED}
`;

interface ActionProps {
  mutation: Mutation;
  person: Person;
  look?: 'primary' | 'plain';
  label?: string;
  children: ReactNode;
}

export function Action({ mutation, person, look, label, children }: ActionProps): ReactNode {
  // The payload updates the buttons. Which posts and people the lists now hold is the server's to say.
  const [run, { loading, error }] = useMutation(documentOf(mutation), {
    variables: { id: person.id },
    errorPolicy: 'all',
    refetchQueries: 'active',
  });
  return (
    <>
      <button className={look} aria-label={label} title={label} disabled={loading} onClick={() => void run()}>
        {children}
      </button>
      <Problem error={error} />
    </>
  );
}

export function FollowButton({ person }: { person: Related }): ReactNode {
  const { following, requested } = person.relationship;
  return following || requested ? (
    <Action mutation="unfollow" person={person}>
      {following ? 'Unfollow' : 'Withdraw request'}
    </Action>
  ) : (
    <Action mutation="follow" person={person} look="primary">
      {person.isPrivate ? 'Request' : 'Follow'}
    </Action>
  );
}
