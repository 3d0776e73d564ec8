import { gql, type ApolloCache, type DocumentNode } from '@apollo/client';
import { useEffect, useMemo, useState } from 'react';
import { filter, merge, startWith } from 'rxjs';
import type { InboxItemType } from '../generated/lists.ts';
import { nameOf, withFragments, type Fragment } from '../fragments.ts';
import { useFanline } from '../provider.ts';
import { askAfresh, askOnCue, cuesOf } from './notices.ts';
import type { Connection } from './pager.ts';
import { usePager, type Pages } from './use-pages.ts';

export interface InboxItem<Actor, Post> {
  id: string;
  type: InboxItemType;
  /** The latest three. */
  actors: Actor[];
  actorCount: number;
  post: Post | null;
  updatedAt: string;
  isUnread: boolean;
}

export interface Inbox<Actor, Post> extends Pages<{ node: InboxItem<Actor, Post> }> {
  /** Marks the inbox as it is shown. What has come since stays unread. It rejects with a `Problem`. */
  markRead: () => Promise<void>;
}

const inboxQuery = (actor: DocumentNode, post: DocumentNode): DocumentNode =>
  withFragments(
    `query FanlineInbox_${nameOf(actor)}_${nameOf(post)}($first: Int, $after: String, $types: [InboxItemType!]) {
      inbox(first: $first, after: $after, types: $types) {
        headCursor
        edges {
          node { id type actorCount updatedAt isUnread actors { id ...${nameOf(actor)} } post { id ...${nameOf(post)} } }
        }
        pageInfo { hasNextPage endCursor }
      }
    }`,
    actor,
    post,
  );

const ITEM_ADDED = gql`
  subscription FanlineInboxItemAdded {
    inboxItemAdded {
      cursor
    }
  }
`;

const UNREAD_COUNT = gql`
  query FanlineUnreadCount {
    unreadInboxCount
  }
`;

const MARK_READ = gql`
  mutation FanlineMarkInboxRead($upTo: String!) {
    markInboxRead(upTo: $upTo) {
      unreadInboxCount
    }
  }
`;

type Count = { unreadInboxCount: number };

/** The number for a badge, up to 100, kept live. */
export function useUnreadCount(): number {
  const fanline = useFanline();
  const [counted, setCounted] = useState({ fanline, count: 0 });
  useEffect(() => {
    const { cache } = fanline.client;
    const stopWatching = cache.watch<Count>({
      query: UNREAD_COUNT,
      optimistic: true,
      immediate: true,
      callback: ({ result }) => setCounted({ fanline, count: result?.unreadInboxCount ?? 0 }),
    });
    const writes = fanline.pagers.changes.pipe(filter((fields) => fields.includes('inbox')));
    const stopAsking = askOnCue(merge(cuesOf(fanline, ITEM_ADDED), writes).pipe(startWith(null)), async () =>
      cache.writeQuery({ query: UNREAD_COUNT, data: await askAfresh<Count>(fanline, UNREAD_COUNT) }),
    );
    return () => {
      stopWatching();
      stopAsking();
    };
  }, [fanline]);
  return counted.fanline === fanline ? counted.count : 0;
}

/** The caller's inbox, kept live. */
export function useInbox<Actor, Post>(
  { actor, post }: { actor: Fragment<Actor>; post: Fragment<Post> },
  { first = 20, types }: { first?: number; types?: InboxItemType[] } = {},
): Inbox<Actor, Post> {
  type Edge = { node: InboxItem<Actor, Post> };
  type Data = { inbox: (Connection<Edge> & { headCursor: string }) | null };
  const fanline = useFanline();
  const query = useMemo(() => inboxQuery(actor, post), [actor, post]);
  const list = ({ inbox }: Data): Data['inbox'] => inbox;
  const { pager, data, pages } = usePager<Data, Edge>({
    query,
    variables: { first, types },
    list,
    isFeed: false,
  });
  useEffect(() => askOnCue(cuesOf(fanline, ITEM_ADDED), () => pager.reread()), [fanline, pager]);

  async function markRead(): Promise<void> {
    const upTo = data?.inbox?.headCursor;
    if (!upTo) return;
    const unread = pages.edges.filter(({ node }) => node.isUnread);
    const show = (cache: ApolloCache, countAfter: (count: number) => number): void => {
      cache.modify<Count>({ fields: { unreadInboxCount: (count) => countAfter(Number(count)) } });
      for (const { node } of unread)
        cache.modify({ id: `InboxItem:${node.id}`, fields: { isUnread: () => false } });
    };
    await fanline.write<{ markInboxRead: Count }, { upTo: string }>({
      mutation: MARK_READ,
      variables: { upTo },
      optimistic: (cache) => show(cache, (count) => (types ? Math.max(0, count - unread.length) : 0)),
      update: (cache, { markInboxRead }) => show(cache, () => markInboxRead.unreadInboxCount),
      rereads: ['inbox'],
    });
  }
  return { ...pages, markRead };
}
