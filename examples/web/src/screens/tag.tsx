import { gql, type TypedDocumentNode } from '@apollo/client';
import { usePages } from 'fanline/react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { Screen } from '../parts/screen.tsx';
import { POST_PAGE, type PostPage } from '../posts/fragment.ts';
import { PostList } from '../posts/post-list.tsx';

const TAGGED: TypedDocumentNode<{ taggedPosts: PostPage }, { tag: string }> = gql`
  query Tagged($tag: String!, $after: String) {
    taggedPosts(tag: $tag, after: $after) {
      ...PostPage
    }
  }
  ${POST_PAGE}
`;

export function Tag(): ReactNode {
  const { tag = '' } = useParams();
  const pages = usePages(TAGGED, (data) => data.taggedPosts, { tag });
  return (
    <Screen title={`#${tag}`} hasBack>
      <PostList label="Tagged posts" pages={pages} whenEmpty="No public post has this tag." />
    </Screen>
  );
}
