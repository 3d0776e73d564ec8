import { gql, type TypedDocumentNode } from '@apollo/client';
import { useFanline } from 'fanline/react';
import { useState, type ReactNode } from 'react';
import { Field, Form } from '../parts/form.tsx';
import { Screen } from '../parts/screen.tsx';
import { PERSON, type Person } from '../people/fragment.ts';
import { ME } from './me.ts';

const CREATE_ACCOUNT: TypedDocumentNode<{ createAccount: { user: Person } }, { handle: string }> = gql`
  mutation CreateAccount($handle: String!) {
    createAccount(input: { handle: $handle }) {
      user {
        ...Person
      }
    }
  }
  ${PERSON}
`;

export function SignUp({ subject }: { subject: string }): ReactNode {
  const fanline = useFanline();
  const [handle, setHandle] = useState(subject);
  const create = (): Promise<unknown> =>
    fanline.write({
      mutation: CREATE_ACCOUNT,
      variables: { handle },
      update: (cache, { createAccount }) => cache.writeQuery({ query: ME, data: { me: createAccount.user } }),
    });
  return (
    <Screen title="Welcome">
      <Form action="Create account" onSubmit={create}>
        <p>This sign-in has no account yet.</p>
        <Field label="Handle" name="handle" value={handle} onChange={setHandle} required />
      </Form>
    </Screen>
  );
}
