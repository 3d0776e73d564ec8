import { gql, type DocumentNode } from '@apollo/client';
import type { Fanline } from '../fanline.ts';
import { nameOf, withFragments, type Fragment } from '../fragments.ts';
import { askAfresh } from '../lists/notices.ts';
import { problemOf } from '../problem.ts';
import type { Attempt, Draft } from './drafts.ts';
import { postActions } from './posts.ts';

/** What a post is given once, and cannot change afterwards. */
export interface Placement {
  replyToId?: string;
  quoteId?: string;
  kind?: string;
}

const createMutation = (post: DocumentNode): DocumentNode =>
  withFragments(
    `mutation Fanline_createPost($input: CreatePostInput!) {
      createPost(input: $input) { post { id ...${nameOf(post)} author { id postCount } replyTo { id replyCount } } }
    }`,
    post,
  );

const ME = gql`
  query FanlineMe {
    me {
      id
    }
  }
`;

const SENT_POST = gql`
  query FanlineSentPost($authorId: ID!, $clientId: String!) {
    postByClientId(authorId: $authorId, clientId: $clientId) {
      id
    }
  }
`;

async function findSent(fanline: Fanline, clientId: string): Promise<string | undefined> {
  const { me } = await askAfresh<{ me: { id: string } }>(fanline, ME);
  const variables = { authorId: me.id, clientId };
  return (await askAfresh<{ postByClientId: { id: string } | null }>(fanline, SENT_POST, variables))
    .postByClientId?.id;
}

/**
 * Makes the draft one post, however many earlier attempts arrived without their answers getting back. If one did and the
 * draft has changed since, that post is edited to match. Null means that the post was made and has been deleted.
 */
export async function publish<Post>(
  fanline: Fanline,
  post: Fragment<Post>,
  placement: Placement,
  draft: Draft,
  { clientId, contents }: Attempt,
): Promise<Post | null> {
  // A reply has the audience of its thread.
  const audience = placement.replyToId ? undefined : (draft.audience ?? 'PUBLIC');
  const content = { text: draft.text, mediaIds: draft.mediaIds ?? [], data: draft.data ?? null, audience };
  const created = await fanline
    .write<{ createPost: { post: Post & { id: string } } }, { input: object }>({
      mutation: createMutation(post),
      variables: { input: { ...content, ...placement, clientId } },
    })
    .then(
      ({ createPost }) => createPost.post,
      (error: unknown) => {
        const { code, field } = problemOf(error);
        if (code === 'CONFLICT' && field === 'clientId') return undefined;
        throw error;
      },
    );
  // A repeat of the first content succeeds even if a later attempt has edited the post, so that needs the edit too.
  if (created && contents.length === 1) return created;
  const id = created?.id ?? (await findSent(fanline, clientId));
  return id ? postActions(fanline, post).updatePost(id, content) : null;
}
