import { gql, type TypedDocumentNode } from '@apollo/client';
import { useQuery } from '@apollo/client/react';
import type { ReactNode } from 'react';
import { Action, FollowButton } from './actions.tsx';
import { RELATED, type Related } from './fragments.ts';
import { PersonRow } from './person.tsx';
import { Problem } from './problem.tsx';

const SUGGESTIONS: TypedDocumentNode<
  { suggestions: { edges: { mutualCount: number; node: Related }[] } },
  Record<string, never>
> = gql`
  query Suggestions {
    suggestions(first: 5) {
      edges {
        mutualCount
        node {
          ...Related
        }
      }
    }
  }
  ${RELATED}
`;

export function Suggestions(): ReactNode {
  const { data, error } = useQuery(SUGGESTIONS);
  if (!data?.suggestions.edges.length) return <Problem error={error} />;

  return (
    <section className="card people" aria-label="Suggestions">
      <h2>People you may know</h2>
      <div>
        {data.suggestions.edges.map(({ node, mutualCount }) => (
          <PersonRow key={node.id} person={node} detail={mutualCount ? `${mutualCount} mutual` : undefined}>
            <FollowButton person={node} />
            <Action mutation="dismissSuggestion" person={node} look="plain" label="Dismiss">
              ×
            </Action>
          </PersonRow>
        ))}
      </div>
    </section>
  );
}
