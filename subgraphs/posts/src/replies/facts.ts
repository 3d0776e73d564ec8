import { countIn, loadCounts, loadOwnEvents } from '@fanline/platform';
import { defineFact, ofPost } from '../hydration/facts.ts';
import { keyOf } from '../hydration/key.ts';
import { defineLinkedPost } from '../policy/seeing.ts';
import { REPLIES } from './associations.ts';

export const PARENT = defineLinkedPost((post) => keyOf(post.replyToAuthorId, post.replyToId));

export const REPLY_COUNT = defineFact(
  ofPost,
  async (context, keys, viewerId) =>
    (await loadCounts(REPLIES, context, keys, viewerId)).map((counts) => countIn(counts)),
  loadOwnEvents,
);
