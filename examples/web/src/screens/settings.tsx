import { gql, type TypedDocumentNode } from '@apollo/client';
import { useQuery } from '@apollo/client/react';
import { useFanline } from 'fanline/react';
import { Ban, MessageSquareOff, Star, VolumeX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Link } from 'react-router';
import { Field, Form } from '../parts/form.tsx';
import { Screen } from '../parts/screen.tsx';
import { Pending } from '../parts/status.tsx';
import { PERSON, type Person } from '../people/fragment.ts';
import { useAnnounce } from '../shell/toasts.tsx';

type Editable = Omit<Person, 'id'> & { bio: string | null };

const MY_PROFILE: TypedDocumentNode<{ me: Editable }, Record<string, never>> = gql`
  query MyProfile {
    me {
      ...Person
      bio
    }
  }
  ${PERSON}
`;

const UPDATE_ACCOUNT: TypedDocumentNode<unknown, { input: Partial<Editable> }> = gql`
  mutation UpdateAccount($input: UpdateAccountInput!) {
    updateAccount(input: $input) {
      user {
        ...Person
        bio
      }
    }
  }
  ${PERSON}
`;

/** Only what was changed is sent, so that an old tab cannot make a private account public again. */
function ProfileForm({ saved }: { saved: Editable }): ReactNode {
  const fanline = useFanline();
  const announce = useAnnounce();
  const [changes, setChanges] = useState<Partial<Editable>>({});
  const change = (more: Partial<Editable>): void => setChanges({ ...changes, ...more });
  const { displayName, handle, bio, isPrivate } = { ...saved, ...changes };
  async function save(): Promise<void> {
    await fanline.write({ mutation: UPDATE_ACCOUNT, variables: { input: changes } });
    setChanges((latest) => (latest === changes ? {} : latest));
    announce('Your profile is saved.');
  }
  return (
    <Form action="Save" onSubmit={save}>
      <h2>Profile</h2>
      <Field
        label="Name"
        name="displayName"
        value={displayName}
        onChange={(it) => change({ displayName: it })}
        required
      />
      <Field label="Handle" name="handle" value={handle} onChange={(it) => change({ handle: it })} required />
      <Field
        label="Bio"
        name="bio"
        rows={3}
        value={bio ?? ''}
        onChange={(it) => change({ bio: it || null })}
      />
      <label className="check">
        <input
          type="checkbox"
          checked={isPrivate}
          onChange={(event) => change({ isPrivate: event.target.checked })}
        />
        <span>
          <strong>Private account</strong>
          <span className="quiet">
            Only followers see your posts, and new ones must ask. Going public accepts everyone who is
            waiting.
          </span>
        </span>
      </label>
    </Form>
  );
}

export function Settings(): ReactNode {
  const query = useQuery(MY_PROFILE, { fetchPolicy: 'cache-and-network', nextFetchPolicy: 'cache-first' });
  return (
    <Screen title="Settings">
      {query.data ? <ProfileForm saved={query.data.me} /> : <Pending query={query} />}
      <nav aria-label="People and words">
        <Link className="link-row" to="/settings/close-friends">
          <Star size={20} /> Close friends
        </Link>
        <Link className="link-row" to="/settings/muted">
          <VolumeX size={20} /> Muted accounts
        </Link>
        <Link className="link-row" to="/settings/blocked">
          <Ban size={20} /> Blocked accounts
        </Link>
        <Link className="link-row" to="/settings/words">
          <MessageSquareOff size={20} /> Muted words
        </Link>
      </nav>
    </Screen>
  );
}
