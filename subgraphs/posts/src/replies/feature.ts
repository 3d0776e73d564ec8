import {
  defineCountAudit,
  defineIndexAudit,
  defineIndexSubscriber,
  isUpgradeFinished,
  type Audit,
  type Feature,
} from '@fanline/platform';
import { REPLIES, THREADS } from './associations.ts';
import { eraseReplies } from './erase.ts';
import { resolvers } from './resolvers.ts';
import sdl from './schema.graphql';

export const OF_OTHERS_REPLIES = {
  owner: 'author_id',
  keptAfterErasure: "The rows are of others' replies, which stay in their threads.",
};

const compareThreadCounts = defineCountAudit(THREADS);

/** `migrate --finish` fills these counts, and a repair beside it would add the same replies again. */
const auditThreadCounts: Audit = async (platform, ids, repair) =>
  (await isUpgradeFinished(platform)) ? compareThreadCounts(platform, ids, repair) : [];

export const replies: Feature = {
  name: 'replies',
  sdl,
  resolvers,
  sameForAll: ['Post.isReply', 'Post.replyCount'],
  tables: {
    replies: OF_OTHERS_REPLIES,
    reply_counts: OF_OTHERS_REPLIES,
    thread_replies: OF_OTHERS_REPLIES,
    thread_counts: OF_OTHERS_REPLIES,
  },
  subscribers: [REPLIES, THREADS].map(defineIndexSubscriber),
  audits: [
    defineIndexAudit(REPLIES),
    defineCountAudit(REPLIES),
    defineIndexAudit(THREADS),
    auditThreadCounts,
  ],
  erasure: [eraseReplies],
};
