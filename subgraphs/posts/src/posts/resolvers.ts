import { checkCount, jsonIn, MAX_PAGE, WORK, Refusal, textFault, type Context } from '@fanline/platform';
import {
  findAccountByPublicId,
  findSpaceByPublicId,
  isSelfOrStaff,
  parseUserId,
  requireSignedIn,
  viewerOf,
  whenContentVisible,
} from '@fanline/users';
import type { Account, Space, Viewer } from '@fanline/users';
import type { Resolvers } from '../generated/resolvers.ts';
import { isReply } from '../hydration/post.ts';
import { findPost, findPostByKey } from '../pipeline/check.ts';
import { labelsOf } from '../policy/moderation.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { AUDIENCES, PUBLIC, type Audience } from '../policy/audience.ts';
import { ifVisible, ROOT, type VisiblePost } from '../policy/seeing.ts';
import { countVisiblePosts } from './count.ts';
import { POST_ENTITIES, postFields } from './entities.ts';
import { listPosts } from './list.ts';
import { listRecent } from './recent.ts';

const findNode = async (context: Context, id: string): Promise<VisiblePost | Account | Space | null> =>
  (await findPost(context, id)) ??
  (await findAccountByPublicId(context, id)) ??
  findSpaceByPublicId(context, id);

async function findByClientId(
  context: Context,
  author: string,
  clientId: string,
): Promise<VisiblePost | null> {
  const authorId = parseUserId(author);
  requireSignedIn(context);
  const { id, isStaff } = await viewerOf(context);
  if (!isStaff && (id === null || id !== authorId))
    throw new Refusal('FORBIDDEN', 'Only the author and staff may look up a clientId');
  if (authorId === null || textFault(clientId, Infinity)) return null;
  const select = { id: true, authorId: true };
  return findPostByKey(
    context,
    await context.platform.db.prisma.post.findFirst({ where: { authorId, clientId }, select }),
  );
}

/** A reply has the narrower of its thread's audience then and now. Its author can see it while the root is hidden, and is then told nothing of the root. */
function audienceOf(post: VisiblePost, viewer: Viewer): Audience {
  const root = isReply(post) ? ifVisible(ROOT.of(post), viewer) : post;
  return (root && AUDIENCES[Math.max(root.audience, post.threadAudience ?? PUBLIC)]) ?? 'ONLY_ME';
}

export const resolvers: Resolvers = {
  Query: {
    node: (_root, { id }, context) => findNode(context, id),
    nodes: (_root, { ids }, context) =>
      context.budget.meter.step(checkCount('ids', ids, MAX_PAGE).length * WORK.row, () =>
        Promise.all(ids.map((id) => findNode(context, id))),
      ),
    post: (_root, { id }, context) => findPost(context, id),
    postByClientId: (_root, { authorId, clientId }, context) => findByClientId(context, authorId, clientId),
    recentPosts: (_root, args, context) => listRecent(context, args),
  },
  Node: POST_ENTITIES.Node,
  Post: {
    ...postFields,
    labels: labelsOf,
    serverData: jsonIn('serverData'),
    audience: fromFacts([ROOT], audienceOf),
    clientId: fromFacts([], (post, viewer) => (isSelfOrStaff(viewer, post.author) ? post.clientId : null)),
  },
  User: {
    postCount: (user, _args, context) => countVisiblePosts(context, user),
    posts: whenContentVisible(listPosts),
  },
};
