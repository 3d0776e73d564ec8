import { gql, type TypedDocumentNode } from '@apollo/client';
import { useQuery } from '@apollo/client/react';
import type { ReactNode } from 'react';
import { Composer } from './composer.tsx';
import { POST, type Page, type Person, type Post } from './fragments.ts';
import { NewPosts } from './new-posts.tsx';
import { Posts } from './posts.tsx';
import { Problem } from './problem.tsx';

// A later page's headCursor would be past posts that the reader has not seen, so only the first page asks for it.
const FEED: TypedDocumentNode<
  { feed: Page<Post> & { headCursor: string } },
  { after?: string; isLaterPage?: boolean }
> = gql`
  query Feed($after: String, $isLaterPage: Boolean! = false) {
    feed(first: 20, after: $after) {
      headCursor @skip(if: $isLaterPage)
      edges {
        repostedBy {
          id
          handle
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
  ${POST}
`;

export function Feed({ me }: { me: Person }): ReactNode {
  const { data, error, fetchMore, refetch } = useQuery(FEED);
  const showNewest = (): void => void refetch().then(() => scrollTo(0, 0), console.warn);

  return (
    <>
      <Composer me={me} />
      <Problem error={error} />
      {data && (
        <>
          <NewPosts since={data.feed.headCursor} onShow={showNewest} />
          <Posts
            page={data.feed}
            loadAfter={(after) => fetchMore({ variables: { after, isLaterPage: true } })}
            whenEmpty="Write a post or follow someone to fill your feed."
          />
        </>
      )}
    </>
  );
}
