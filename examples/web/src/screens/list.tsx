import { gql, type TypedDocumentNode } from '@apollo/client';
import { usePages } from 'fanline/react';
import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import { Screen, type TabList } from '../parts/screen.tsx';
import { listPath } from '../paths.ts';
import { POST, type PostPage } from '../posts/fragment.ts';
import { PostList } from '../posts/post-list.tsx';

const LIST_FEED: TypedDocumentNode<{ userList: { name: string; feed: PostPage } | null }, { id: string }> =
  gql`
    query ListFeed($id: ID!, $after: String) {
      userList(id: $id) {
        id
        name
        feed(after: $after) {
          edges {
            cursor
            repostedBy {
              id
              displayName
            }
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
    ${POST}
  `;

export const listTabs = (id: string): TabList => [
  [listPath(id), 'Posts'],
  [`${listPath(id)}/members`, 'Members'],
];

export function ListFeed(): ReactNode {
  const { id = '' } = useParams();
  const pages = usePages(LIST_FEED, (data) => data.userList?.feed, { id });
  return (
    <Screen title={pages.data?.userList?.name ?? 'List'} hasBack tabs={listTabs(id)}>
      <PostList
        label="Posts"
        pages={pages}
        whenEmpty="Posts by this list’s members show up here."
        whenHidden="You have no such list."
      />
    </Screen>
  );
}
