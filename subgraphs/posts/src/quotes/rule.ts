import { isMuted, loadRelationship } from '@fanline/users';
import { keyOf } from '../pipeline/key.ts';
import { checkPost } from '../pipeline/read.ts';
import type { Rule } from '../visibility/rules.ts';

/**
 * Leaves out another account's post that quotes a muted account, unless the reader hears that account in this feed anyway.
 * A quote of a hidden post stays, or muting would tell who wrote that post.
 */
export const noMutedQuote = (isHeardAnyway: (authorId: bigint) => boolean = () => false): Rule<boolean> => ({
  name: 'quotes nobody muted',
  load(context, post, { viewer, now }) {
    const quoted = keyOf(post.quoteAuthorId, post.quoteId);
    if (!quoted || post.authorId === viewer.id || isHeardAnyway(quoted.authorId)) return undefined;
    return loadRelationship(context, viewer.id, quoted.authorId).then(
      async (relationship) =>
        isMuted(relationship, now) && (await checkPost(context, viewer, quoted)) !== null,
    );
  },
  allows: (_post, _facts, quotesMuted) => !quotesMuted,
});
