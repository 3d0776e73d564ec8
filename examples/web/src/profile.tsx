import { gql, type TypedDocumentNode } from '@apollo/client';
import { useQuery } from '@apollo/client/react';
import type { ReactNode } from 'react';
import { Action, FollowButton } from './actions.tsx';
import { POST, RELATED, type Page, type Person, type Post, type Related } from './fragments.ts';
import { Avatar, Counts, type Counted } from './person.tsx';
import { Posts } from './posts.tsx';
import { Problem } from './problem.tsx';

const PROFILE: TypedDocumentNode<
  { user: (Related & Counted & { bio: string | null; posts: Page<Post> | null }) | null },
  { handle: string; after?: string }
> = gql`
  query Profile($handle: String!, $after: String) {
    user(handle: $handle) {
      ...Related
      bio
      postCount
      followerCount
      followingCount
      posts(first: 20, after: $after) {
        edges {
          node {
            ...Post
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
  ${RELATED}
  ${POST}
`;

function Actions({ person }: { person: Related }): ReactNode {
  const { blocking, muting } = person.relationship;
  return (
    <div className="actions">
      {!blocking && <FollowButton person={person} />}
      <Action mutation={muting ? 'unmute' : 'mute'} person={person}>
        {muting ? 'Unmute' : 'Mute'}
      </Action>
      <Action mutation={blocking ? 'unblock' : 'block'} person={person}>
        {blocking ? 'Unblock' : 'Block'}
      </Action>
    </div>
  );
}

function whyHidden({ isPrivate, relationship }: Related): string {
  if (relationship.blocking) return 'You have blocked this account.';
  return isPrivate ? 'Only followers see these posts.' : 'These posts are hidden from you.';
}

export function Profile({ handle, me }: { handle: string; me: Person }): ReactNode {
  const { data, error, fetchMore } = useQuery(PROFILE, { variables: { handle } });
  if (!data) return <Problem error={error} />;
  const { user } = data;
  if (!user) return <p className="card note quiet">There is no account @{handle}.</p>;

  return (
    <>
      <section className="card profile" aria-label="Profile">
        <a href="#/">← Feed</a>
        <Avatar person={user} />
        <h1>{user.displayName}</h1>
        <p className="quiet">
          @{user.handle}
          {user.isPrivate && <span className="tag">Private</span>}
          {user.relationship.followedBy && <span className="tag">Follows you</span>}
        </p>
        {user.bio && <p dir="auto">{user.bio}</p>}
        <Counts of={user} />
        {user.id !== me.id && <Actions person={user} />}
      </section>
      {user.posts ? (
        <Posts
          page={user.posts}
          loadAfter={(after) => fetchMore({ variables: { after } })}
          whenEmpty="No posts yet."
        />
      ) : (
        <p className="card note quiet">{whyHidden(user)}</p>
      )}
    </>
  );
}
