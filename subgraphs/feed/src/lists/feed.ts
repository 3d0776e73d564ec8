import { batchOf, longRead, type Context, type PageArgs } from '@fanline/platform';
import {
  byOneOf,
  feedOf,
  listOfFeed,
  newestOf,
  NO_MUTED_WORD,
  noMutedQuote,
  readPosts,
  withoutEchoes,
} from '@fanline/posts';
import type { Feed, FeedSource, Filter, FilterArgs, PostKey, Rule } from '@fanline/posts';
import { canSeeContent, isMuted, loadAccount, loadRelationship } from '@fanline/users';
import { toFeedPage, type FeedPage } from '../home/page.ts';
import { publicListId, type ListKey } from './list.ts';
import { memberIdsOf } from './members.ts';

/** The authors who are hidden from the list's owner as a whole. */
async function hiddenAmong(context: Context, ownerId: bigint, candidates: PostKey[]): Promise<bigint[]> {
  const check = async (id: bigint): Promise<bigint[]> => {
    const [account, relationship] = await Promise.all([
      loadAccount(context, id),
      loadRelationship(context, ownerId, id),
    ]);
    return account && canSeeContent({ id: ownerId, isStaff: false }, account, relationship) ? [] : [id];
  };
  return (await Promise.all([...new Set(candidates.map(({ authorId }) => authorId))].map(check))).flat();
}

/** A list has no timeline. A member who blocks the owner, or is private, costs one batch and not a walk through all of their posts. */
function postsOfMembers(ownerId: bigint, members: bigint[]): FeedSource {
  let [authorIds, candidates] = [members, [] as PostKey[]];
  return {
    rule: byOneOf(members),
    async newest(context, wanted) {
      const hidden = await hiddenAmong(context, ownerId, candidates);
      authorIds = authorIds.filter((id) => !hidden.includes(id));
      candidates = await longRead(context, authorIds.length, () =>
        newestOf(context.platform, authorIds, wanted, ownerId),
      );
      return batchOf(candidates, wanted.limit);
    },
  };
}

function feedOfList(list: ListKey, members: bigint[], filter: Filter): Feed {
  // People mute an account at home in order to read it in a list.
  const memberOrNotMuted: Rule = {
    name: 'member or not muted',
    allows: ({ authorId, relationship, now }) => !isMuted(relationship, now) || members.includes(authorId),
  };
  const rules = [memberOrNotMuted, noMutedQuote(members), NO_MUTED_WORD];
  const feed = feedOf(
    { id: list.userId, isStaff: false },
    [postsOfMembers(list.userId, members)],
    filter,
    rules,
  );
  return withoutEchoes(feed, {
    name: publicListId(list),
    roughSize: () => Promise.resolve(members.length),
    ids: () => Promise.resolve(members),
    has: (_context, userId) => Promise.resolve(members.includes(userId)),
  });
}

export const listFeedPage = (
  context: Context,
  list: ListKey,
  args: PageArgs & FilterArgs,
): Promise<FeedPage> =>
  toFeedPage(context, args, {
    name: publicListId(list),
    async read(filter, before, wanted, selected) {
      const feed = feedOfList(list, await memberIdsOf(context, list), filter);
      return readPosts(context, listOfFeed(context, feed, before), wanted, selected);
    },
  });
