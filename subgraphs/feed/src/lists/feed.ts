import { sizedRead, type Context, type PageArgs } from '@fanline/platform';
import {
  byOneOf,
  feedOf,
  listOfFeed,
  NO_MUTED_WORD,
  noMutedQuote,
  readPosts,
  withoutEchoes,
} from '@fanline/posts';
import type { Entries, Feed, FeedSource, Filter, FilterArgs, PostKey, Rule } from '@fanline/posts';
import { canSeeContent, isMuted, loadAccount, loadStandings } from '@fanline/users';
import { newestForReader, REPOSTS_SHOWN } from '../home/hidden-reposts.ts';
import { toFeedPage, type FeedPage } from '../home/page.ts';
import { publicListId, type ListKey } from './list.ts';
import { memberIdsOf } from './members.ts';

/** The authors who are hidden from the list's owner as a whole. */
async function hiddenAmong(context: Context, ownerId: bigint, candidates: PostKey[]): Promise<bigint[]> {
  const ids = candidates.map(({ authorId }) => authorId);
  const [accounts, standings] = await Promise.all([
    loadAccount.many(context, ids),
    loadStandings(context, ownerId, ids),
  ]);
  const viewer = { id: ownerId, isStaff: false };
  return ids.filter(
    (_id, at) => !(accounts[at] && standings[at] && canSeeContent(viewer, accounts[at], standings[at])),
  );
}

/** A list has no timeline. A member who blocks the owner, or is private, costs one batch and not a walk through all of their posts. */
function postsOfMembers(ownerId: bigint, members: bigint[]): FeedSource {
  let [authorIds, last] = [members, undefined as Entries | undefined];
  return {
    rule: byOneOf(members),
    async newest(context, wanted) {
      if (last) {
        if (!context.budget.hasProbes('feeds')) return null;
        const hidden = new Set(await hiddenAmong(context, ownerId, last.candidates));
        authorIds = authorIds.filter((id) => !hidden.has(id));
      }
      return (last = await sizedRead(context, authorIds.length, () =>
        newestForReader(context, authorIds, wanted, ownerId),
      ));
    },
  };
}

function feedOfList(list: ListKey, members: bigint[], filter: Filter): Feed {
  // People mute an account at home in order to read it in a list.
  const memberOrNotMuted: Rule = {
    name: 'member or not muted',
    allows: ({ authorId, relationship, now }) => !isMuted(relationship, now) || members.includes(authorId),
  };
  const rules = [memberOrNotMuted, noMutedQuote(members), NO_MUTED_WORD, REPOSTS_SHOWN];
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
    among: (_context, entries) =>
      Promise.resolve(entries.filter(({ authorId }) => members.includes(authorId))),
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
