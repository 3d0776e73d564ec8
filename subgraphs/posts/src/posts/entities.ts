import { timeOfId, type Context } from '@fanline/platform';
import { ACCOUNT_ENTITIES, type Media } from '@fanline/users';
import { publicPostId } from '../pipeline/key.ts';
import { findPost } from '../pipeline/read.ts';
import type { VisiblePost } from '../visibility/rules.ts';

export const postFields = {
  __resolveReference: ({ id }: { id: string }, context: Context): Promise<VisiblePost | null> =>
    findPost(context, id),
  id: (post: VisiblePost): string => publicPostId(post),
  media: ({ mediaIds }: VisiblePost): Media[] => mediaIds.map((mediaId) => ({ mediaId })),
  data: ({ data }: VisiblePost): unknown => (data === null ? null : JSON.parse(data)),
  createdAt: ({ id }: VisiblePost): Date => timeOfId(id),
};

/** Resolvers for the keys and `@shareable` fields of Post and of the entities in it, for the later subgraphs. */
export const POST_ENTITIES = { ...ACCOUNT_ENTITIES, Post: postFields };
