import type { Resolvers } from '../generated/resolvers.ts';
import { isReply } from '../hydration/post.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { ifVisible, ROOT, THREAD_VISIBLE } from '../policy/seeing.ts';
import { PARENT, REPLY_COUNT, THREAD_COUNT } from './facts.ts';

export const resolvers: Resolvers = {
  Post: {
    isReply: (post) => isReply(post),
    replyTo: fromFacts([PARENT], (post, viewer) => ifVisible(PARENT.of(post), viewer)),
    threadRoot: fromFacts([ROOT], (post, viewer) =>
      isReply(post) ? ifVisible(ROOT.of(post), viewer) : post,
    ),
    replyCount: fromFacts([REPLY_COUNT], (post) => REPLY_COUNT.of(post) ?? 0),
    // A reply's author still sees it when the root is hidden, and must not learn how the thread goes on.
    threadCount: fromFacts([ROOT, THREAD_COUNT], (post, viewer) =>
      THREAD_VISIBLE.allows(post, viewer) ? (THREAD_COUNT.of(post) ?? 0) : 0,
    ),
  },
};
