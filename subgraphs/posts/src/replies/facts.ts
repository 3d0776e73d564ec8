import { loadCounts } from '@fanline/platform';
import { defineFact } from '../hydration/facts.ts';
import { keyOf, keyText } from '../hydration/key.ts';
import { defineLinkedPost } from '../policy/seeing.ts';
import { REPLIES } from './associations.ts';

export const PARENT = defineLinkedPost((post) => keyOf(post.replyToAuthorId, post.replyToId));

export const REPLY_COUNT = defineFact(keyText, async (context, keys, viewerId) =>
  keys.map(await loadCounts(REPLIES, context, keys, viewerId)),
);
