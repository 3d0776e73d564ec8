import type { DocumentNode } from '@apollo/client';
import { useMemo } from 'react';
import { nameOf, withFragments, type Fragment } from '../fragments.ts';
import type { Connection } from './pager.ts';
import { usePager, type Pages } from './use-pages.ts';

export interface ForYouEdge<Post> {
  cursor: string;
  reason: 'FOLLOWED' | 'LIKED_BY_FOLLOWED' | 'LIKED_BY_SIMILAR' | 'POPULAR';
  node: Post;
}

const forYouQuery = (post: DocumentNode): DocumentNode =>
  withFragments(
    `query FanlineForYou_${nameOf(post)}($first: Int, $after: String) {
      forYou(first: $first, after: $after) {
        edges { cursor reason node { id ...${nameOf(post)} } }
        pageInfo { hasNextPage endCursor }
      }
    }`,
    post,
  );

/** For you. Its order stays until `refresh`, or until a block, mute or muted word. */
export function useForYou<Post>(
  post: Fragment<Post>,
  { first = 20 }: { first?: number } = {},
): Pages<ForYouEdge<Post>> {
  type Data = { forYou: Connection<ForYouEdge<Post>> | null };
  const query = useMemo(() => forYouQuery(post), [post]);
  const list = ({ forYou }: Data): Data['forYou'] => forYou;
  return usePager<Data, ForYouEdge<Post>>({ query, variables: { first }, list, isFeed: true }).pages;
}
