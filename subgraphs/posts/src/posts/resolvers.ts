import { checkCount, MAX_PAGE, type Context } from '@fanline/platform';
import { findAccountByPublicId, whenContentVisible, type Account } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { findPost } from '../pipeline/read.ts';
import type { VisiblePost } from '../visibility/rules.ts';
import { deletePost, editPost } from './change.ts';
import { loadPostCount } from './count.ts';
import { createPost } from './create.ts';
import { postFields } from './entities.ts';
import { listPosts } from './list.ts';

const findNode = async (context: Context, id: string): Promise<VisiblePost | Account | null> =>
  (await findPost(context, id)) ?? findAccountByPublicId(context, id);

export const resolvers: Resolvers = {
  Query: {
    node: (_root, { id }, context) => findNode(context, id),
    nodes: (_root, { ids }, context) =>
      Promise.all(checkCount('ids', ids, MAX_PAGE).map((id) => findNode(context, id))),
    post: (_root, { id }, context) => findPost(context, id),
  },
  Mutation: {
    createPost: async (_root, { input }, context) => ({ post: await createPost(context, input) }),
    editPost: async (_root, { id, text }, context) => ({ post: await editPost(context, id, text) }),
    deletePost: (_root, { id }, context) => deletePost(context, id),
  },
  Node: { __resolveType: (node) => ('authorId' in node ? 'Post' : 'User') },
  Post: postFields,
  User: {
    postCount: (user, _args, context) => loadPostCount(context, user.id),
    posts: whenContentVisible(listPosts),
  },
};
