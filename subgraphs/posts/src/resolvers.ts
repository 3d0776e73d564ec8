import { findVisibleAccount, mediaFields, profileFields, whenContentVisible } from '@fanline/users';
import { deletePost, editPost } from './change.ts';
import { loadPostCount } from './count.ts';
import { createPost } from './create.ts';
import type { Resolvers } from './generated/resolvers.ts';
import { listPosts } from './list.ts';
import { findVisiblePost, postFields } from './post.ts';

export const resolvers: Resolvers = {
  Query: {
    node: async (_root, { id }, context) =>
      (await findVisiblePost(context, id)) ?? findVisibleAccount(context, id),
    post: (_root, { id }, context) => findVisiblePost(context, id),
  },
  Mutation: {
    createPost: async (_root, { input }, context) => ({ post: await createPost(context, input) }),
    editPost: async (_root, { id, text }, context) => ({ post: await editPost(context, id, text) }),
    deletePost: (_root, { id }, context) => deletePost(context, id),
  },
  Node: { __resolveType: (node) => ('authorId' in node ? 'Post' : 'User') },
  Post: postFields,
  User: {
    ...profileFields,
    postCount: (user, _args, context) => loadPostCount(context, user.id),
    posts: whenContentVisible(listPosts),
  },
  Media: mediaFields,
};
