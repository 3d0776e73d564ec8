import type { Resolvers } from '../generated/resolvers.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { muteThread, THREAD_MUTE, unmuteThread } from './mutes.ts';

export const resolvers: Resolvers = {
  Mutation: {
    setThreadMuted: (_root, { postId, isMuted }, context) =>
      (isMuted ? muteThread : unmuteThread)(context, postId),
  },
  Post: { isThreadMuted: fromFacts([THREAD_MUTE], (post) => THREAD_MUTE.of(post) !== null) },
};
