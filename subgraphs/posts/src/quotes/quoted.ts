import { isMuted, loadStandings, type Viewer } from '@fanline/users';
import { defineFact, needWhen, type HydratedPost } from '../hydration/facts.ts';
import { keyOf } from '../hydration/key.ts';
import type { Rule } from '../policy/rule.ts';
import { defineLinkedPost, ifVisible, type VisiblePost } from '../policy/seeing.ts';

export const QUOTED = defineLinkedPost((post) => keyOf(post.quoteAuthorId, post.quoteId));

/** An author who turns quotes off leaves the quotes that others have written with nothing in them. */
export function shownQuoteOf(post: HydratedPost, viewer: Viewer): VisiblePost | null {
  const quoted = QUOTED.of(post);
  return quoted?.isQuotable || quoted?.authorId === post.authorId ? ifVisible(quoted, viewer) : null;
}

/** For another account's quote: the viewer's own row about the quoted author. */
const TOWARDS_QUOTED = defineFact(
  ({ viewerId, authorId, quoteAuthorId }) => (authorId === viewerId ? null : quoteAuthorId),
  (context, authorIds, viewerId) => loadStandings(context, viewerId, authorIds),
);

function quotesMuted(post: HydratedPost): boolean {
  const relationship = TOWARDS_QUOTED.of(post);
  return relationship !== null && isMuted(relationship, post.now);
}

const needs = [needWhen(TOWARDS_QUOTED, quotesMuted, QUOTED)];

/**
 * Leaves out another account's post that quotes a muted account, unless the reader hears that account in this feed anyway.
 * A quote of a hidden post stays, or muting would tell who wrote that post.
 */
export const noMutedQuote = (heardAnyway: bigint[] = []): Rule => ({
  name: 'quotes nobody muted',
  cause: 'it quotes an account that this account has muted',
  needs,
  allows(post, viewer) {
    const quoted = quotesMuted(post) ? shownQuoteOf(post, viewer) : null;
    return !quoted || heardAnyway.includes(quoted.authorId);
  },
});
