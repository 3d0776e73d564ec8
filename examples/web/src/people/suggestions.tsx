import { gql, type TypedDocumentNode } from '@apollo/client';
import { usePages, type Connection } from 'fanline/react';
import type { ReactNode } from 'react';
import { FollowButton } from './buttons.tsx';
import { CONTACT, type Contact } from './fragment.ts';
import { PersonRow } from './person.tsx';

const SUGGESTIONS: TypedDocumentNode<{
  suggestions: Connection<{ mutualCount: number; node: Contact | null }> | null;
}> = gql`
  query Suggestions($after: String) {
    suggestions(first: 5, after: $after) {
      edges {
        mutualCount
        node {
          ...Contact
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
  ${CONTACT}
`;

export function Suggestions(): ReactNode {
  const pages = usePages(SUGGESTIONS, (data) => data.suggestions);
  // The side column stays open from screen to screen, so it is not read again after a block or a mute.
  const edges = pages.edges.filter(
    ({ node: { relationship } }) => !relationship.blocking && !relationship.muting,
  );
  if (edges.length === 0) return null;
  return (
    <section className="suggestions">
      <h2>People you may know</h2>
      <ul>
        {edges.map(({ node, mutualCount }) => (
          <li key={node.id}>
            <PersonRow person={node} detail={mutualCount > 0 ? `${mutualCount} mutual` : undefined}>
              <FollowButton person={node} />
            </PersonRow>
          </li>
        ))}
      </ul>
    </section>
  );
}
