import { gql, type TypedDocumentNode } from '@apollo/client';
import { useQuery } from '@apollo/client/react';
import { usePages } from 'fanline/react';
import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { LinkedText } from '../parts/linked-text.tsx';
import { plural } from '../parts/numbers.ts';
import { Screen, Tabs, type TabList } from '../parts/screen.tsx';
import { Pending } from '../parts/status.tsx';
import { Written } from '../parts/written.tsx';
import { profilePath } from '../paths.ts';
import { CloseFriendButton, FollowButton, MuteButton } from '../people/buttons.tsx';
import { BlockButton } from '../people/confirmed-buttons.tsx';
import { CONTACT, type Contact } from '../people/fragment.ts';
import { Avatar, colourOf, Name } from '../people/person.tsx';
import { POST_PAGE, type PostPage } from '../posts/fragment.ts';
import { PostList } from '../posts/post-list.tsx';
import { useMe } from '../shell/me.ts';

interface Account extends Contact {
  bio: string | null;
  postCount: number | null;
  followerCount: number;
  followingCount: number;
}

const PROFILE: TypedDocumentNode<{ user: Account | null }, { handle: string }> = gql`
  query Profile($handle: String!) {
    user(handle: $handle) {
      ...Contact
      bio
      postCount
      followerCount
      followingCount
    }
  }
  ${CONTACT}
`;

const POSTS: TypedDocumentNode<{ user: { posts: PostPage } | null }, { id: string; replies: boolean }> = gql`
  query ProfilePosts($id: ID!, $replies: Boolean, $after: String) {
    user(id: $id) {
      id
      posts(replies: $replies, reposts: true, after: $after) {
        ...PostPage
      }
    }
  }
  ${POST_PAGE}
`;

const Figure = ({ count, name }: { count: number; name: string }): ReactNode => (
  <>
    <strong>{count.toLocaleString('en')}</strong> {name}
  </>
);

function Card({ account }: { account: Account }): ReactNode {
  const { handle, bio, postCount, followerCount, followingCount, relationship } = account;
  const isMe = useMe().id === account.id;
  return (
    <section className="profile" aria-label="Profile" style={colourOf(account)}>
      <div className="portrait">
        <Avatar person={account} />
        {isMe ? (
          <Link className="button" to="/settings">
            Edit profile
          </Link>
        ) : (
          <FollowButton person={account} />
        )}
      </div>
      <div className="names">
        <Name person={account} />
        <span className="quiet">
          @{handle} {relationship.followedBy && <span className="chip">Follows you</span>}
        </span>
      </div>
      {bio && <Written text={bio}>{(shown) => <LinkedText text={shown} />}</Written>}
      <p className="facts">
        {postCount !== null && (
          <span>
            <Figure count={postCount} name={plural(postCount, 'post')} />
          </span>
        )}
        <Link to={`${profilePath(handle)}/followers`}>
          <Figure count={followerCount} name={plural(followerCount, 'follower')} />
        </Link>
        <Link to={`${profilePath(handle)}/following`}>
          <Figure count={followingCount} name="following" />
        </Link>
      </p>
      {!isMe && (
        <div className="choices">
          <MuteButton person={account} />
          <BlockButton person={account} />
          {relationship.followedBy && <CloseFriendButton person={account} />}
        </div>
      )}
    </section>
  );
}

function Posts({
  account: { id, handle, isPrivate },
  replies,
}: {
  account: Account;
  replies: boolean;
}): ReactNode {
  const pages = usePages(POSTS, (data) => data.user?.posts, { id, replies });
  const tabs: TabList = [
    [profilePath(handle), 'Posts'],
    [`${profilePath(handle)}/replies`, 'Posts and replies'],
  ];
  const whenHidden = isPrivate ? 'Only followers see these posts.' : 'These posts are not available.';
  return (
    <>
      <Tabs label="Posts" tabs={tabs} />
      <PostList label="Posts" pages={pages} whenEmpty="No posts yet." whenHidden={whenHidden} />
    </>
  );
}

export function Profile({ withReplies = false }: { withReplies?: boolean }): ReactNode {
  const { handle = '' } = useParams();
  const query = useQuery(PROFILE, {
    variables: { handle },
    fetchPolicy: 'cache-and-network',
    nextFetchPolicy: 'cache-first',
  });
  const account = query.data?.user;
  return (
    <Screen title={`@${handle}`} hasBack>
      {!query.data && <Pending query={query} />}
      {account === null && <p className="note">There is no such account.</p>}
      {account && <Card account={account} />}
      {account?.relationship.blocking && <p className="note">You have blocked this account.</p>}
      {account?.relationship.blocking === false && <Posts account={account} replies={withReplies} />}
    </Screen>
  );
}
