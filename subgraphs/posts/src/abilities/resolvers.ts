import { loadAccount, type Account, type Viewer } from '@fanline/users';
import type { PostAbilities, Resolvers } from '../generated/resolvers.ts';
import { defineFact, type HydratedPost } from '../hydration/facts.ts';
import { withoutRepost } from '../hydration/load.ts';
import { closingMsOf } from '../hydration/parts.ts';
import { isReply } from '../hydration/post.ts';
import { fromFacts } from '../pipeline/selection.ts';
import { DOING, SEEN, type Condition } from '../policy/doing.ts';
import { replyPolicyOf } from '../policy/replying.ts';
import { needsOf } from '../policy/rule.ts';
import { ifVisible, ROOT } from '../policy/seeing.ts';

const VIEWERS_ACCOUNT = defineFact(
  ({ viewerId }) => viewerId,
  async (context, ids, viewerId) =>
    Array<Account | null>(ids.length).fill(await loadAccount(context, viewerId as bigint)),
);

function abilitiesOf(shown: HydratedPost, viewer: Viewer): PostAbilities {
  const isWriter = VIEWERS_ACCOUNT.of(shown)?.suspended === false;
  // A mutation names the post itself, and knows of no repost.
  const post = viewer.isStaff ? withoutRepost(shown) : shown;
  function allows(conditions: Condition[]): boolean {
    // The post is being shown, so only staff can fail to see it as an account.
    for (const each of conditions)
      if ((each !== SEEN || viewer.isStaff) && !each.allows(post, viewer)) return false;
    return true;
  }
  const react = isWriter && allows(DOING.react);
  return {
    reply: isWriter && allows(DOING.reply),
    quote: isWriter && allows(DOING.quote),
    repost: isWriter && allows(DOING.repost),
    react,
    vote: react && post.poll !== null && post.now < closingMsOf(post.row),
    edit: isWriter && allows(DOING.edit),
    delete: (isWriter || viewer.id === null) && allows(DOING.delete),
  };
}

export const resolvers: Resolvers = {
  Post: {
    can: fromFacts([VIEWERS_ACCOUNT, ...needsOf(Object.values(DOING).flat())], abilitiesOf),
    replyPolicy: fromFacts([ROOT], (post, viewer) => {
      const root = isReply(post) ? ifVisible(ROOT.of(post), viewer) : post;
      return root ? replyPolicyOf(root) : 'NOBODY';
    }),
  },
};
