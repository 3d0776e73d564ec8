import { gql, type TypedDocumentNode } from '@apollo/client';
import { createContext, use } from 'react';
import { PERSON, type Person } from '../people/fragment.ts';

export const ME: TypedDocumentNode<{ me: Person | null }, Record<string, never>> = gql`
  query Me {
    me {
      ...Person
    }
  }
  ${PERSON}
`;

export const MeContext = createContext<Person | null>(null);

/** The signed-in account. Screens are shown only once there is one. */
export const useMe = (): Person => use(MeContext) as Person;
