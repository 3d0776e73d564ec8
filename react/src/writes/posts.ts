import { gql, type ApolloCache, type DocumentNode } from '@apollo/client';
import type { Fanline } from '../fanline.ts';
import { nameOf, withFragments, type Fragment } from '../fragments.ts';
import { problemOf } from '../problem.ts';
import { cachedField, evict, keyOf } from './cached-posts.ts';
import type { PostChanges } from './content.ts';
import type { Write } from './writer.ts';

/** Each shows at once, is taken back if it fails, and then rejects with a `Problem`. */
export interface PostActions<Post> {
  react: (postId: string, kind?: string) => Promise<void>;
  unreact: (postId: string, kind?: string) => Promise<void>;
  repost: (postId: string) => Promise<void>;
  undoRepost: (postId: string) => Promise<void>;
  updatePost: (postId: string, changes: PostChanges) => Promise<Post>;
  deletePost: (postId: string) => Promise<void>;
}

interface ReactionCount {
  __typename: 'ReactionCount';
  kind: string;
  count: number;
}

function showReaction(cache: ApolloCache, postId: string, kind: string, isGiven: boolean): void {
  if (cachedField<string[]>(cache, postId, 'myReactions')?.includes(kind) === isGiven) return;
  const none: ReactionCount = { __typename: 'ReactionCount', kind, count: 0 };
  const counted = (counts: readonly ReactionCount[]): ReactionCount[] =>
    (counts.some((it) => it.kind === kind) ? counts : [...counts, none])
      .map((it) => (it.kind === kind ? { ...it, count: it.count + (isGiven ? 1 : -1) } : it))
      .filter(({ count }) => count > 0);
  cache.modify({
    id: keyOf(postId),
    fields: {
      myReactions: (kinds) => [
        ...(kinds as string[]).filter((it) => it !== kind),
        ...(isGiven ? [kind] : []),
      ],
      reactionCounts: (counts) => counted(counts as ReactionCount[]),
    },
  });
}

function showRepost(cache: ApolloCache, postId: string, isGiven: boolean): void {
  if (cachedField<boolean>(cache, postId, 'repostedByMe') === isGiven) return;
  cache.modify({
    id: keyOf(postId),
    fields: {
      repostedByMe: () => isGiven,
      repostCount: (count) => Math.max(0, Number(count) + (isGiven ? 1 : -1)),
    },
  });
}

function showChanges(cache: ApolloCache, postId: string, { text, audience, data }: PostChanges): void {
  // The positions of mentions and tags belong to the old text, so there are none until the server has read the new one.
  const isNewText = text !== undefined && text !== cachedField<string>(cache, postId, 'text');
  cache.modify({
    id: keyOf(postId),
    fields: {
      ...(isNewText && { text: () => text, mentions: () => [], tags: () => [] }),
      ...(audience && { audience: () => audience }),
      ...(data !== undefined && { data: () => data }),
    },
  });
}

function showDeletion(cache: ApolloCache, postId: string, answeredId?: string): void {
  evict(cache, postId);
  if (answeredId)
    cache.modify({
      id: keyOf(answeredId),
      fields: { replyCount: (count) => Math.max(0, Number(count) - 1) },
    });
}

const reactionMutation = (field: string): DocumentNode =>
  gql(`mutation Fanline_${field}($postId: ID!, $kind: String) {
    ${field}(postId: $postId, kind: $kind) { post { id myReactions reactionCounts { kind count } } }
  }`);

const repostMutation = (field: string): DocumentNode =>
  gql(
    `mutation Fanline_${field}($postId: ID!) { ${field}(postId: $postId) { post { id repostedByMe repostCount } } }`,
  );

const updateMutation = (post: DocumentNode): DocumentNode =>
  withFragments(
    `mutation Fanline_updatePost($input: UpdatePostInput!) { updatePost(input: $input) { post { id ...${nameOf(post)} } } }`,
    post,
  );

const DELETE_POST = gql`
  mutation Fanline_deletePost($postId: ID!) {
    deletePost(id: $postId) {
      author {
        id
        postCount
      }
    }
  }
`;

export function postActions<Post>(fanline: Fanline, post: Fragment<Post>): PostActions<Post> {
  /** A post that turns out to be deleted or hidden leaves every list. */
  async function mark(write: Write<unknown, { postId: string; kind?: string }>): Promise<void> {
    const { postId } = write.variables;
    await fanline.write({ target: postId, ...write }).catch((error: unknown) => {
      if (problemOf(error).code === 'NOT_FOUND') evict(fanline.client.cache, postId);
      throw error;
    });
  }
  const setReaction =
    (field: string, isGiven: boolean) =>
    (postId: string, kind = 'like'): Promise<void> =>
      mark({
        mutation: reactionMutation(field),
        variables: { postId, kind },
        optimistic: (cache) => showReaction(cache, postId, kind, isGiven),
      });
  const setRepost =
    (field: string, isGiven: boolean) =>
    (postId: string): Promise<void> =>
      mark({
        mutation: repostMutation(field),
        variables: { postId },
        optimistic: (cache) => showRepost(cache, postId, isGiven),
        // A new repost waits for the next refresh, so that the feed does not move under the reader.
        rereads: isGiven ? [] : ['feed', 'posts'],
      });

  return {
    react: setReaction('react', true),
    unreact: setReaction('unreact', false),
    repost: setRepost('repost', true),
    undoRepost: setRepost('undoRepost', false),
    async updatePost(postId, changes) {
      const answer = await fanline.write<{ updatePost: { post: Post } }, { input: object }>({
        mutation: updateMutation(post),
        variables: { input: { id: postId, ...changes } },
        target: postId,
        optimistic: (cache) => showChanges(cache, postId, changes),
      });
      return answer.updatePost.post;
    },
    async deletePost(postId) {
      const answered = cachedField<{ id: string } | null>(fanline.client.cache, postId, 'replyTo', '{ id }');
      const remove = (cache: ApolloCache): void => showDeletion(cache, postId, answered?.id);
      await fanline.write({
        mutation: DELETE_POST,
        variables: { postId },
        target: postId,
        optimistic: remove,
        update: remove,
        rereads: ['replies', 'thread', 'inbox'],
      });
    },
  };
}
