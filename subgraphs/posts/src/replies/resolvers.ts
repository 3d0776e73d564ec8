import type { Resolvers } from '../generated/resolvers.ts';
import { keyOf } from '../hydration/key.ts';
import { isReply } from '../hydration/post.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { ifVisible, ROOT } from '../policy/seeing.ts';
import { PARENT, REPLY_COUNT } from './facts.ts';
import { listReplies, listThread } from './list.ts';

export const resolvers: Resolvers = {
  Post: {
    isReply: (post) => isReply(post),
    replyTo: fromFacts([PARENT], (post, viewer) => ifVisible(PARENT.of(post), viewer)),
    threadRoot: fromFacts([ROOT], (post, viewer) =>
      isReply(post) ? ifVisible(ROOT.of(post), viewer) : post,
    ),
    replies: (post, args, context) => listReplies(context, post, args),
    thread: (post, args, context) => listThread(context, keyOf(post.rootAuthorId, post.rootId) ?? post, args),
    replyCount: fromFacts([REPLY_COUNT], (post) => REPLY_COUNT.of(post) ?? 0),
  },
};
