import { gql, type TypedDocumentNode } from '@apollo/client';
import { useQuery } from '@apollo/client/react';
import type { ReactNode } from 'react';
import { Action } from './actions.tsx';
import { nodesOf, PERSON, type Page, type Person } from './fragments.ts';
import { More } from './more.tsx';
import { PersonRow } from './person.tsx';
import { Problem } from './problem.tsx';

const REQUESTS: TypedDocumentNode<{ followRequests: Page<Person> }, { after?: string }> = gql`
  query Requests($after: String) {
    followRequests(first: 10, after: $after) {
      edges {
        node {
          ...Person
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
  ${PERSON}
`;

export function Requests(): ReactNode {
  const { data, error, fetchMore } = useQuery(REQUESTS);
  if (!data?.followRequests.edges.length) return <Problem error={error} />;

  return (
    <section className="card people" aria-label="Follow requests">
      <h2>Follow requests</h2>
      <div>
        {nodesOf(data.followRequests).map((person) => (
          <PersonRow key={person.id} person={person}>
            <Action mutation="acceptFollowRequest" person={person} look="primary">
              Accept
            </Action>
            <Action mutation="removeFollower" person={person} look="plain" label="Decline">
              ×
            </Action>
          </PersonRow>
        ))}
        <More page={data.followRequests} loadAfter={(after) => fetchMore({ variables: { after } })} />
      </div>
    </section>
  );
}
