import { defineCountAudit, defineIndexAudit, defineIndexSubscriber, type Feature } from '@fanline/platform';
import { REPLIES, THREADS } from './associations.ts';
import { eraseReplies } from './erase.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

const OF_OTHERS = {
  owner: 'author_id',
  keptAfterErasure: "The rows are of others' replies, which stay in their threads.",
};

export const replies: Feature = {
  name: 'replies',
  sdl,
  resolvers,
  sameForAll: ['Post.isReply', 'Post.replyCount'],
  tables: { replies: OF_OTHERS, reply_counts: OF_OTHERS, thread_replies: OF_OTHERS },
  subscribers: [REPLIES, THREADS].map(defineIndexSubscriber),
  audits: [defineIndexAudit(REPLIES), defineCountAudit(REPLIES), defineIndexAudit(THREADS)],
  erasure: [eraseReplies],
};
