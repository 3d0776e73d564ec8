import { refusal, type Caller } from './caller.ts';

interface Post {
  id: string;
}

export interface Context {
  caller: Caller;
}

// Kept in memory, so a restart forgets every like. A real service has a table keyed by (account, post).
const likesOf = new Map<string, Set<string>>();
const counts = new Map<string, number>();

const setLiked =
  (liked: boolean) =>
  async (_root: unknown, { postId }: { postId: string }, { caller }: Context): Promise<Post> => {
    const accountId = await caller.requireId();
    // The gateway hides what this subgraph returns, but only the subgraph can refuse a write.
    if (liked) await caller.requireVisible(postId);
    const likes = likesOf.get(accountId) ?? new Set();
    if (likes.has(postId) !== liked) {
      likes[liked ? 'add' : 'delete'](postId);
      likesOf.set(accountId, likes);
      counts.set(postId, (counts.get(postId) ?? 0) + (liked ? 1 : -1));
    }
    return { id: postId };
  };

export const resolvers = {
  Post: {
    likeCount: ({ id }: Post): number => counts.get(id) ?? 0,
    liked: async ({ id }: Post, _args: unknown, { caller }: Context): Promise<boolean> =>
      likesOf.get((await caller.id()) ?? '')?.has(id) ?? false,
  },
  Query: {
    async likedPosts(_root: unknown, { first }: { first: number }, { caller }: Context): Promise<Post[]> {
      if (first < 0 || first > 100)
        throw refusal('BAD_USER_INPUT', 'first must be from 0 to 100', { field: 'first' });
      const likes = [...(likesOf.get(await caller.requireId()) ?? [])];
      return likes
        .toReversed()
        .slice(0, first)
        .map((id) => ({ id }));
    },
  },
  Mutation: { like: setLiked(true), unlike: setLiked(false) },
};
