// A root's `replyPolicy` rules its whole thread.
import { FOLLOWING, loadRelationship } from '@fanline/users';
import { defineFact, needWhen, type HydratedPost } from '../hydration/facts.ts';
import { mentionedIds } from '../text/mentions.ts';
import { REPLY_POLICIES, type ReplyPolicy } from './moderation.ts';
import type { Rule } from './rule.ts';
import { ROOT, rootOf } from './seeing.ts';

export const replyPolicyOf = ({ replyPolicy }: HydratedPost): ReplyPolicy =>
  REPLY_POLICIES[replyPolicy] ?? 'NOBODY';

/** The root, if its policy leaves it open whether the viewer may reply. */
function rootToAsk(post: HydratedPost): HydratedPost | null {
  const root = rootOf(post);
  const policy = replyPolicyOf(root);
  return policy === 'EVERYONE' || policy === 'NOBODY' || post.viewerId === null ? null : root;
}

const IS_LET_IN = defineFact(rootToAsk, async (context, roots, viewerId) => {
  const areMentioned = await context.budget.meter.map(roots, (root) =>
    mentionedIds(root).includes(viewerId as bigint),
  );
  return Promise.all(
    roots.map(async (root, at) => {
      if (areMentioned[at]) return true;
      const policy = replyPolicyOf(root);
      if (policy === 'FOLLOWERS') return root.relationship.state === FOLLOWING;
      return (
        policy === 'FOLLOWED' &&
        (await loadRelationship(context, root.authorId, viewerId as bigint)).state === FOLLOWING
      );
    }),
  );
});

export const REPLY_POLICY_ALLOWS: Rule = {
  name: 'reply policy',
  needs: [needWhen(ROOT, () => true, IS_LET_IN)],
  allows(post, viewer) {
    const root = rootOf(post);
    return replyPolicyOf(root) === 'EVERYONE' || root.authorId === viewer.id || IS_LET_IN.of(post) === true;
  },
};
