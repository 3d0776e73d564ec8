import { gql } from '@apollo/client';

export interface Person {
  id: string;
  handle: string;
  displayName: string;
  isPrivate: boolean;
}

export const PERSON = gql`
  fragment Person on User {
    id
    handle
    displayName
    isPrivate
  }
`;

export interface Related extends Person {
  relationship: Record<
    'following' | 'requested' | 'followedBy' | 'requestedBy' | 'blocking' | 'muting',
    boolean
  >;
}

export const RELATED = gql`
  fragment Related on User {
    ...Person
    relationship {
      id
      following
      requested
      followedBy
      requestedBy
      blocking
      muting
    }
  }
  ${PERSON}
`;

export interface Post {
  id: string;
  text: string;
  createdAt: string;
  author: Person;
}

export const POST = gql`
  fragment Post on Post {
    id
    text
    createdAt
    author {
      ...Person
    }
  }
  ${PERSON}
`;

export interface Page<Node> {
  edges: { node: Node | null; repostedBy?: Pick<Person, 'id' | 'handle'> | null }[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export const nodesOf = <Node>(page: Page<Node>): Node[] => page.edges.flatMap(({ node }) => node ?? []);
