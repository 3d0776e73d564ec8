import { gql, type DocumentNode } from '@apollo/client';
import { useEffect, useMemo, useState } from 'react';
import { startWith } from 'rxjs';
import { nameOf, withFragments, type Fragment } from '../fragments.ts';
import { useFanline } from '../provider.ts';
import { askAfresh, askOnCue, cuesOf } from './notices.ts';
import type { Connection } from './pager.ts';
import { usePager, type Pages } from './use-pages.ts';

export interface FeedOptions {
  /** Posts in a page; 20 unless given. */
  first?: number;
  kinds?: string[];
  reposts?: boolean;
  order?: 'NEWEST' | 'RANKED';
}

export interface FeedEdge<Post> {
  /** The key for its row. A post can be in a feed twice, as itself and as a repost. */
  cursor: string;
  enteredAt: string;
  repostedBy: { id: string; handle: string; displayName: string } | null;
  node: Post;
}

export interface Feed<Post> extends Pages<FeedEdge<Post>> {
  /** How many posts by others `refresh` would add, up to 100. */
  newCount: number;
}

const feedQuery = (post: DocumentNode): DocumentNode =>
  withFragments(
    `query FanlineFeed_${nameOf(post)}(
      $first: Int = 20, $after: String, $isLaterPage: Boolean! = false,
      $kinds: [String!], $reposts: Boolean = true, $order: FeedOrder = NEWEST
    ) {
      feed(first: $first, after: $after, kinds: $kinds, reposts: $reposts, order: $order) {
        headCursor @skip(if: $isLaterPage)
        edges { cursor enteredAt repostedBy { id handle displayName } node { id ...${nameOf(post)} } }
        pageInfo { hasNextPage endCursor }
      }
    }`,
    post,
  );

const NEW_POST_COUNT = gql`
  query FanlineNewPostCount($since: String!, $kinds: [String!], $reposts: Boolean = true) {
    newPostCount(since: $since, kinds: $kinds, reposts: $reposts)
  }
`;

const POST_ADDED = gql`
  subscription FanlinePostAdded($kinds: [String!], $reposts: Boolean = true) {
    postAdded(kinds: $kinds, reposts: $reposts) {
      cursor
    }
  }
`;

function useNewCount(since: string | undefined, { kinds, reposts }: FeedOptions): number {
  const fanline = useFanline();
  const [counted, setCounted] = useState<{ key: string; count: number }>();
  const key = JSON.stringify([since, kinds, reposts]);
  useEffect(() => {
    if (!since) return undefined;
    let isCurrent = true;
    const stop = askOnCue(cuesOf(fanline, POST_ADDED, { kinds, reposts }).pipe(startWith(null)), async () => {
      const answer = await askAfresh<{ newPostCount: number }>(fanline, NEW_POST_COUNT, {
        since,
        kinds,
        reposts,
      });
      if (isCurrent) setCounted({ key, count: answer.newPostCount });
    });
    return () => {
      isCurrent = false;
      stop();
    };
  }, [fanline, key]);
  return counted?.key === key ? counted.count : 0;
}

/** The caller's home feed. New posts are counted, and do not move the list until `refresh`. */
export function useFeed<Post>(post: Fragment<Post>, options: FeedOptions = {}): Feed<Post> {
  type Data = { feed: (Connection<FeedEdge<Post>> & { headCursor: string }) | null };
  const query = useMemo(() => feedQuery(post), [post]);
  const { first = 20, kinds, reposts = true, order = 'NEWEST' } = options;
  const { data, pages } = usePager<Data, FeedEdge<Post>>({
    query,
    variables: { first, kinds, reposts, order },
    list: ({ feed }) => feed,
    isFeed: true,
  });
  return { ...pages, newCount: useNewCount(data?.feed?.headCursor, { kinds, reposts }) };
}
