import type { FieldPolicy, Reference, TypePolicies } from '@apollo/client';

interface StoredList {
  edges?: readonly unknown[];
  pageInfo?: { endCursor?: string | null };
  headCursor?: string;
}

const PAGING_ARGUMENTS = ['first', 'after'];

/**
 * The cache policy of a paged list, also for those of your own subgraph. A first page replaces the list, and so does null.
 * A later page is added only if it starts where the list ends, so one that a refresh has overtaken leaves no gap.
 */
export const pages = (): FieldPolicy<StoredList | null | undefined> => ({
  keyArgs: (args) => [
    ...Object.keys(args ?? {})
      .filter((name) => !PAGING_ARGUMENTS.includes(name))
      .sort(),
    '@connection',
    ['key'],
  ],
  merge(list, page, { args }) {
    if (!page || args?.after == null) return page;
    if (!list || list.pageInfo?.endCursor !== args.after) return list;
    // The first page's headCursor stays, since a later one would be past posts that the reader has not seen.
    return {
      ...page,
      ...list,
      edges: [...(list.edges ?? []), ...(page.edges ?? [])],
      pageInfo: page.pageInfo,
    };
  },
});

/** A deleted post is evicted from the cache, and then reads as null wherever it was. */
const nullOnceDeleted: FieldPolicy<Reference | null> = {
  read: (post, { canRead }) => (post && !canRead(post) ? null : post),
};

const paged = (...fields: string[]): Record<string, FieldPolicy> =>
  Object.fromEntries(fields.map((field) => [field, pages()]));

export const possibleTypes: Record<string, string[]> = { Node: ['User', 'Post'] };

export const typePolicies: TypePolicies = {
  Query: {
    fields: {
      ...paged('feed', 'forYou', 'inbox', 'taggedPosts', 'reactedPosts', 'recentPosts', 'changeEvents'),
      ...paged('findUsers', 'searchUsers', 'suggestions'),
      ...paged('followRequests', 'closeFriends', 'blockedUsers', 'mutedUsers'),
      post: { ...nullOnceDeleted, keyArgs: ['id'] },
      mutedWords: { merge: false },
      userLists: { merge: false },
    },
  },
  User: { fields: paged('posts', 'followers', 'following', 'friends', 'followersYouKnow') },
  UserList: { fields: paged('feed', 'members') },
  Post: {
    fields: {
      ...paged('replies', 'thread', 'reactors', 'reposters'),
      quoted: nullOnceDeleted,
      replyTo: nullOnceDeleted,
      threadRoot: nullOnceDeleted,
      reactionCounts: { merge: false },
      mentions: { merge: false },
      tags: { merge: false },
      media: { merge: false },
    },
  },
  FeedEdge: { fields: { node: nullOnceDeleted } },
  ForYouEdge: { fields: { node: nullOnceDeleted } },
  PostEdge: { fields: { node: nullOnceDeleted } },
  InboxItem: { fields: { post: nullOnceDeleted, actors: { merge: false } } },
  Media: { keyFields: ({ mediaId }) => (mediaId === undefined ? false : ['mediaId']) },
};
