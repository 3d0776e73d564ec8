import { gql, type TypedDocumentNode } from '@apollo/client';
import { useQuery } from '@apollo/client/react';
import { usePages } from 'fanline/react';
import type { ReactNode } from 'react';
import { Link, useParams } from 'react-router';
import { plural } from '../parts/numbers.ts';
import { Screen } from '../parts/screen.tsx';
import { Pending } from '../parts/status.tsx';
import { fullTime } from '../parts/time.tsx';
import { postPath } from '../paths.ts';
import { Composer } from '../posts/composer.tsx';
import { POST, POST_PAGE, type Post, type PostPage } from '../posts/fragment.ts';
import { PostCard } from '../posts/post-card.tsx';
import { PostList } from '../posts/post-list.tsx';
import { useMe } from '../shell/me.ts';

type OpenPost = Post & { replyTo: Post | null; threadRoot: { id: string; author: { id: string } } | null };

const OPEN_POST: TypedDocumentNode<{ post: OpenPost | null }, { id: string }> = gql`
  query OpenPost($id: ID!) {
    post(id: $id) {
      ...Post
      replyTo {
        ...Post
      }
      threadRoot {
        id
        author {
          id
        }
      }
    }
  }
  ${POST}
`;

const repliesQuery = (
  field: string,
): TypedDocumentNode<{ post: { page: PostPage } | null }, { id: string }> => gql`
  query Post_${field}($id: ID!, $after: String) {
    post(id: $id) { id page: ${field}(after: $after) { ...PostPage } }
  }
  ${POST_PAGE}
`;

// Under a root comes its whole thread, and under a reply only the answers to it.
const [THREAD, REPLIES] = [repliesQuery('thread'), repliesQuery('replies')];

function Conversation({ post }: { post: OpenPost }): ReactNode {
  const { id, replyTo, threadRoot, repostCount } = post;
  const replies = usePages(post.isReply ? REPLIES : THREAD, (data) => data.post?.page, { id });
  const isHost = useMe().id === threadRoot?.author.id;
  const likes = post.reactionCounts.find(({ kind }) => kind === 'like')?.count ?? 0;
  return (
    <>
      {post.isReply && threadRoot && (
        <Link className="link-row" to={postPath(threadRoot.id)}>
          Show the whole thread
        </Link>
      )}
      {replyTo && (
        <div className="answered">
          <PostCard post={replyTo} isHost={isHost} />
        </div>
      )}
      <div className="open-post">
        <PostCard post={post} isHost={isHost} />
        <p className="facts">
          <span>{fullTime(post.createdAt)}</span>
          <Link to={`${postPath(id)}/likes`}>
            <strong>{likes.toLocaleString('en')}</strong> {plural(likes, 'like')}
          </Link>
          <Link to={`${postPath(id)}/reposts`}>
            <strong>{repostCount.toLocaleString('en')}</strong> {plural(repostCount, 'repost')}
          </Link>
        </p>
      </div>
      <Composer replyTo={post} />
      <PostList label="Replies" pages={replies} isHost={isHost} whenEmpty="No replies yet." />
    </>
  );
}

export function Thread(): ReactNode {
  const { id = '' } = useParams();
  const query = useQuery(OPEN_POST, {
    variables: { id },
    fetchPolicy: 'cache-and-network',
    nextFetchPolicy: 'cache-first',
  });
  const post = query.data?.post;
  return (
    <Screen title="Thread" hasBack>
      {!query.data && <Pending query={query} />}
      {post === null && <p className="note">This post is deleted, or is not for you to see.</p>}
      {post && <Conversation post={post} />}
    </Screen>
  );
}
