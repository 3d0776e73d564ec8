import { batchOf, longRead, type Batch, type Context, type PageArgs } from '@fanline/platform';
import {
  BOTTOM,
  newestAmong,
  NO_MUTED_WORD,
  noMutedQuote,
  postCursor,
  readPosts,
  rulesOf,
  withoutEchoes,
} from '@fanline/posts';
import type { Filter, FilterArgs, FoundPosts, PostKey, Reading, Rule } from '@fanline/posts';
import { canSeeContent, isMuted, loadAccount, loadRelationship, type Viewer } from '@fanline/users';
import { toFeedPage, type FeedPage } from '../home/page.ts';
import { publicListId, type ListKey } from './list.ts';
import { memberIdsOf } from './members.ts';

function readingOf(list: ListKey, members: bigint[], filter: Filter): Reading {
  // A page asks about few authors, which costs less than making a set of all members.
  const rules: Rule[] = [
    {
      name: 'by a member',
      allows: ({ authorId }, { repost }) => members.includes(repost?.by.id ?? authorId),
    },
    // People mute an account at home in order to read it in a list.
    {
      name: 'member or not muted',
      allows: ({ authorId }, { relationship, now }) =>
        !isMuted(relationship, now) || members.includes(authorId),
    },
    noMutedQuote((authorId) => members.includes(authorId)),
  ];
  return withoutEchoes(list.userId, [...rulesOf(filter), ...rules, NO_MUTED_WORD], {
    name: publicListId(list),
    roughSize: () => Promise.resolve(members.length),
    ids: () => Promise.resolve(members),
    has: (_context, userId) => Promise.resolve(members.includes(userId)),
  });
}

/** The authors who are hidden as a whole. */
async function hiddenAmong(context: Context, viewer: Viewer, candidates: PostKey[]): Promise<bigint[]> {
  const check = async (id: bigint): Promise<bigint[]> => {
    const [account, relationship] = await Promise.all([
      loadAccount(context, id),
      loadRelationship(context, viewer.id, id),
    ]);
    return account && canSeeContent(viewer, account, relationship) ? [] : [id];
  };
  return (await Promise.all([...new Set(candidates.map(({ authorId }) => authorId))].map(check))).flat();
}

async function readListFeed(
  context: Context,
  list: ListKey,
  filter: Filter,
  start: PostKey,
  wanted: number,
): Promise<FoundPosts> {
  const members = await memberIdsOf(context, list);
  const reading = readingOf(list, members, filter);
  let [authorIds, candidates] = [members, [] as PostKey[]];
  // A member who blocks the owner, or is private, costs one batch and not a walk through all of their posts.
  const source = async (before: PostKey, limit: number): Promise<Batch<PostKey, PostKey>> => {
    const hidden = await hiddenAmong(context, reading.viewer, candidates);
    authorIds = authorIds.filter((id) => !hidden.includes(id));
    candidates = await longRead(context, authorIds.length, () =>
      newestAmong(
        context.platform,
        { authorIds, range: { before, oldest: BOTTOM }, limit, filter },
        list.userId,
      ),
    );
    return batchOf(candidates, limit);
  };
  return readPosts(context, { ...reading, start, source, cursorOf: postCursor }, wanted);
}

export const listFeedPage = (
  context: Context,
  list: ListKey,
  args: PageArgs & FilterArgs,
): Promise<FeedPage> =>
  toFeedPage(context, args, {
    name: publicListId(list),
    read: (filter, before, wanted) => readListFeed(context, list, filter, before, wanted),
  });
