import type { Resolvers } from '../generated/resolvers.ts';
import { keyOf } from '../pipeline/key.ts';
import { findPostByKey } from '../pipeline/read.ts';
import { isReply } from '../visibility/rules.ts';
import { countReplies, listReplies, listThread } from './list.ts';

export const resolvers: Resolvers = {
  Post: {
    isReply: (post) => isReply(post),
    replyTo: (post, _args, context) => findPostByKey(context, keyOf(post.replyToAuthorId, post.replyToId)),
    threadRoot: (post, _args, context) =>
      isReply(post) ? findPostByKey(context, keyOf(post.rootAuthorId, post.rootId)) : post,
    replies: (post, args, context) => listReplies(context, post, args),
    thread: (post, args, context) => listThread(context, keyOf(post.rootAuthorId, post.rootId) ?? post, args),
    replyCount: (post, _args, context) => countReplies(context, post),
  },
};
