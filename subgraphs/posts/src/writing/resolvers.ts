import { USERS_ENTITIES } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { attachmentsOf } from '../hydration/parts.ts';
import { updatePost } from './change.ts';
import { createPost } from './create.ts';
import { deletePost } from './delete.ts';

export const resolvers: Resolvers = {
  Mutation: {
    createPost: async (_root, { input }, context) => ({ post: await createPost(context, input) }),
    updatePost: async (_root, { input }, context) => ({ post: await updatePost(context, input) }),
    editPost: async (_root, args, context) => ({ post: await updatePost(context, args) }),
    deletePost: (_root, { id }, context) => deletePost(context, id),
  },
  Post: { attachments: ({ row }) => attachmentsOf(row) },
  Attachment: { url: USERS_ENTITIES.Media.url },
};
