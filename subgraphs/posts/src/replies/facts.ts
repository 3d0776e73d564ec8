import { countIn, isUpgradeFinished, loadCounts, loadOwnEvents, type Association } from '@fanline/platform';
import { defineFact, ofPost } from '../hydration/facts.ts';
import { keyOf } from '../hydration/key.ts';
import { defineLinkedPost } from '../policy/seeing.ts';
import { textOfKey } from '../posts/events.ts';
import { REPLIES, REPLYING, THREADS } from './associations.ts';

export const PARENT = defineLinkedPost((post) => keyOf(post.replyToAuthorId, post.replyToId));

export const REPLY_COUNT = defineFact(
  ofPost,
  async (context, keys, viewerId) =>
    (await loadCounts(REPLIES, context, keys, viewerId)).map((counts) => countIn(counts)),
  loadOwnEvents,
);

/** Release 2 keeps the index of threads and no count. So until the upgrade is finished, each read counts the index. */
const THREADS_IN_UPGRADE: Association = {
  ...THREADS,
  name: 'thread-in-upgrade',
  tables: {
    ...THREADS.tables,
    counts: `(SELECT author_id, post_id, count(*)::int AS count FROM thread_replies WHERE state = ${REPLYING} GROUP BY 1, 2) AS counts`,
  },
};

export const THREAD_COUNT = defineFact(
  (post) => textOfKey(post.rootAuthorId, post.rootId) ?? ofPost(post),
  async (context, roots, viewerId) => {
    const threads = (await isUpgradeFinished(context.platform)) ? THREADS : THREADS_IN_UPGRADE;
    return (await loadCounts(threads, context, roots, viewerId)).map((counts) => countIn(counts));
  },
  loadOwnEvents,
);
