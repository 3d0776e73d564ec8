import { gql } from '@apollo/client';
import type { Connection, Fragment } from 'fanline/react';

export interface Person {
  id: string;
  handle: string;
  displayName: string;
  isPrivate: boolean;
}

export const PERSON: Fragment<Person> = gql`
  fragment Person on User {
    id
    handle
    displayName
    isPrivate
  }
`;

type State = 'following' | 'requested' | 'followedBy' | 'requestedBy' | 'blocking' | 'muting' | 'closeFriend';

/** A person, and how the caller stands to them. */
export interface Contact extends Person {
  relationship: Record<State, boolean>;
}

export const CONTACT: Fragment<Contact> = gql`
  fragment Contact on User {
    ...Person
    relationship {
      id
      following
      requested
      followedBy
      requestedBy
      blocking
      muting
      closeFriend
    }
  }
  ${PERSON}
`;

export const CONTACT_PAGE = gql`
  fragment ContactPage on UserConnection {
    edges {
      node {
        ...Contact
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
  ${CONTACT}
`;

export type ContactPage = Connection<{ node: Contact | null }> | null;
