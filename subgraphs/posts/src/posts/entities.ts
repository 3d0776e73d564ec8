import { jsonIn, type Context } from '@fanline/platform';
import { USERS_ENTITIES, type Media } from '@fanline/users';
import type { GraphQLResolveInfo } from 'graphql';
import { textsOf } from '../hydration/post.ts';
import { findPost } from '../pipeline/check.ts';
import { hydrated } from '../pipeline/selection.ts';
import type { VisiblePost } from '../policy/seeing.ts';

export const postFields = {
  __resolveReference: (
    { id }: { id: string },
    context: Context,
    info: GraphQLResolveInfo,
  ): Promise<VisiblePost | null> => hydrated(context, info, findPost(context, id)),
  id: ({ row }: VisiblePost): string => textsOf(row).id,
  media: ({ mediaIds }: VisiblePost): Media[] => mediaIds.map((mediaId) => ({ mediaId })),
  data: jsonIn('data'),
  createdAt: ({ row }: VisiblePost): string => textsOf(row).createdAt,
};

/** Resolvers for the keys and `@shareable` fields of Post and of the entities in it, for the later subgraphs. */
export const POST_ENTITIES = {
  ...USERS_ENTITIES,
  Post: postFields,
  Node: {
    __resolveType: (node: object): 'Post' | 'User' | 'Space' =>
      'authorId' in node ? 'Post' : 'handle' in node ? 'User' : 'Space',
  },
};
