import { gql, type TypedDocumentNode } from '@apollo/client';
import { useMutation } from '@apollo/client/react';
import { useState, type ReactNode } from 'react';
import type { Person } from './fragments.ts';
import { Avatar } from './person.tsx';
import { Problem } from './problem.tsx';

const MOST_CODE_POINTS = 2048;

interface Draft {
  text: string;
  clientId: string;
}

const CREATE_POST: TypedDocumentNode<unknown, { input: Draft }> = gql`
  mutation CreatePost($input: CreatePostInput!) {
    createPost(input: $input) {
      post {
        id
      }
    }
  }
`;

// Sent again after a failure, a draft has the same clientId, and so cannot become two posts.
const draftOf = (text: string): Draft => ({
  text,
  clientId: crypto.getRandomValues(new Uint32Array(4)).join('-'),
});

export function Composer({ me }: { me: Person }): ReactNode {
  const [draft, setDraft] = useState(() => draftOf(''));
  const [create, { loading, error }] = useMutation(CREATE_POST, {
    errorPolicy: 'all',
    refetchQueries: ['Feed', 'Me'],
  });
  const left = MOST_CODE_POINTS - Array.from(draft.text).length;
  const send = async (): Promise<void> => {
    const result = await create({ variables: { input: draft } });
    if (!result.error) setDraft(draftOf(''));
  };

  return (
    <section className="card composer">
      <Avatar person={me} />
      <textarea
        aria-label="New post"
        placeholder="Share something"
        dir="auto"
        readOnly={loading}
        value={draft.text}
        onChange={(event) => setDraft(draftOf(event.target.value))}
      />
      <footer>
        <Problem error={error} />
        {left < 200 && <span className="quiet">{left}</span>}
        <button
          className="primary"
          disabled={loading || left < 0 || !draft.text.trim()}
          onClick={() => void send()}
        >
          Post
        </button>
      </footer>
    </section>
  );
}
