import type { ReactNode } from 'react';
import { Loaded, PagedList } from '../parts/loaded.tsx';
import { POST, PostCard, type Post } from '../parts/post.tsx';
import { QueryForm } from '../parts/query-form.tsx';
import { Title } from '../parts/title.tsx';
import { Facts, spelledOut, Time } from '../parts/values.tsx';
import { useAnswer } from '../use-answer.ts';
import { pageOf, usePages } from '../use-pages.ts';

const RECENT = `query ($after: String) { page: recentPosts(after: $after) { ${pageOf(POST)} } }`;
const ONE = `query ($id: ID!) { post(id: $id) { ${POST} clientId } }`;
const REPLIES = `query ($id: ID!, $after: String) {
  owner: post(id: $id) { page: replies(after: $after) { ${pageOf(POST)} } }
}`;

export function RecentPosts(): ReactNode {
  const pages = usePages<Post>(RECENT);
  return (
    <>
      <Title>Posts</Title>
      <QueryForm
        screen="posts"
        fields={{ id: { label: 'Post id', value: '' } }}
        action="Open"
        onRepeat={pages.reload}
      />
      <div className="line">
        <h2>Newest first</h2>
        <button className="end" onClick={pages.reload}>
          Refresh
        </button>
      </div>
      <PagedList pages={pages} label="Posts" empty="Nobody has posted yet.">
        {(post) => <PostCard post={post} />}
      </PagedList>
    </>
  );
}

function Replies({ id }: { id: string }): ReactNode {
  const pages = usePages<Post>(REPLIES, { id });
  return (
    <PagedList pages={pages} label="Replies" empty="It has none.">
      {(post) => <PostCard post={post} />}
    </PagedList>
  );
}

export function PostScreen({ id }: { id: string }): ReactNode {
  const answer = useAnswer((ask) => ask<{ post: (Post & { clientId: string | null }) | null }>(ONE, { id }));
  return (
    <>
      <Title>Post</Title>
      <Loaded answer={answer}>
        {({ post }) =>
          post ? (
            <>
              <div className="card">
                <PostCard post={post} />
              </div>
              <Facts
                of={{
                  Id: <code>{post.id}</code>,
                  'Client id': post.clientId && <code>{spelledOut(post.clientId)}</code>,
                  Edited: post.editedAt && <Time at={post.editedAt} />,
                }}
              />
              <h2>Direct replies</h2>
              <Replies id={id} />
            </>
          ) : (
            <p className="card">
              No post has the id <code>{id}</code>. It may have been deleted.
            </p>
          )
        }
      </Loaded>
    </>
  );
}
