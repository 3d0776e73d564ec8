import { checkCount, MAX_PAGE, Refusal, textFault, type Context } from '@fanline/platform';
import {
  findAccountByPublicId,
  parseUserId,
  requireSignedIn,
  viewerOf,
  whenContentVisible,
} from '@fanline/users';
import type { Account } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { keyOf } from '../pipeline/key.ts';
import { findPost, findPostByKey } from '../pipeline/read.ts';
import { AUDIENCES, PUBLIC, type Audience } from '../visibility/audience.ts';
import { isReply, type VisiblePost } from '../visibility/rules.ts';
import { countVisiblePosts } from './count.ts';
import { postFields } from './entities.ts';
import { listPosts } from './list.ts';
import { listRecent } from './recent.ts';

const findNode = async (context: Context, id: string): Promise<VisiblePost | Account | null> =>
  (await findPost(context, id)) ?? findAccountByPublicId(context, id);

async function isAuthorOrStaff(context: Context, authorId: bigint | null): Promise<boolean> {
  const { id, isStaff } = await viewerOf(context);
  return isStaff || (id !== null && id === authorId);
}

async function findByClientId(
  context: Context,
  author: string,
  clientId: string,
): Promise<VisiblePost | null> {
  const authorId = parseUserId(author);
  requireSignedIn(context);
  if (!(await isAuthorOrStaff(context, authorId)))
    throw new Refusal('FORBIDDEN', 'Only the author and staff may look up a clientId');
  if (authorId === null || textFault(clientId, Infinity)) return null;
  const select = { id: true, authorId: true };
  return findPostByKey(
    context,
    await context.platform.db.prisma.post.findFirst({ where: { authorId, clientId }, select }),
  );
}

/** A reply has the narrower of its thread's audience then and now. Its author can see it while the root is hidden, and is then told nothing of the root. */
async function audienceOf(context: Context, post: VisiblePost): Promise<Audience> {
  const root = isReply(post) ? await findPostByKey(context, keyOf(post.rootAuthorId, post.rootId)) : post;
  return (root && AUDIENCES[Math.max(root.audience, post.threadAudience ?? PUBLIC)]) ?? 'ONLY_ME';
}

export const resolvers: Resolvers = {
  Query: {
    node: (_root, { id }, context) => findNode(context, id),
    nodes: (_root, { ids }, context) =>
      Promise.all(checkCount('ids', ids, MAX_PAGE).map((id) => findNode(context, id))),
    post: (_root, { id }, context) => findPost(context, id),
    postByClientId: (_root, { authorId, clientId }, context) => findByClientId(context, authorId, clientId),
    recentPosts: (_root, args, context) => listRecent(context, args),
  },
  Node: { __resolveType: (node) => ('authorId' in node ? 'Post' : 'User') },
  Post: {
    ...postFields,
    audience: (post, _args, context) => audienceOf(context, post),
    clientId: async (post, _args, context) =>
      (await isAuthorOrStaff(context, post.authorId)) ? post.clientId : null,
  },
  User: {
    postCount: (user, _args, context) => countVisiblePosts(context, user),
    posts: whenContentVisible(listPosts),
  },
};
