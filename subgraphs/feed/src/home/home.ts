// What is in an account's home feed. Pages, notices and `explainFeed` all decide by this.
import { feedOf, NO_MUTED_WORD, noMutedQuote, WHOLE_FEED, withoutEchoes } from '@fanline/posts';
import type { Circle, Feed, Filter, Rule } from '@fanline/posts';
import { followedIds, FOLLOWING, isMuted, loadStandings, roughFollowingCount } from '@fanline/users';
import { following, type HomeRead } from './following.ts';

/** What an account has chosen not to hear, in its home feed, For you and its inbox. */
export const MUTE_RULES: Rule[] = [
  {
    name: 'not muted',
    cause: 'this account has muted its author or the reposter',
    allows: ({ relationship, repost, now }) =>
      !isMuted(relationship, now) && !(repost && isMuted(repost.relationship, now)),
  },
  NO_MUTED_WORD,
];

/** The home feed and For you leave out quotes of muted accounts too. */
export const FEED_MUTE_RULES: Rule[] = [...MUTE_RULES, noMutedQuote()];

export const followedBy = (readerId: bigint): Circle => ({
  name: `followed by ${readerId}`,
  roughSize: ({ platform }) => roughFollowingCount(platform, readerId),
  ids: ({ platform }) => followedIds(platform, readerId),
  async among(context, entries) {
    const standings = await loadStandings(
      context,
      readerId,
      entries.map(({ authorId }) => authorId),
    );
    return entries.filter(({ authorId }, at) => authorId === readerId || standings[at]?.state === FOLLOWING);
  },
});

/** Staff get no more in their feed than anyone else. `read` is left out by a caller who only checks posts against the feed. */
export function homeOf(readerId: bigint, filter: Filter = WHOLE_FEED, read: HomeRead = {}): Feed {
  const feed = feedOf({ id: readerId, isStaff: false }, [following(readerId, read)], filter, FEED_MUTE_RULES);
  return read.withEchoes ? feed : withoutEchoes(feed, followedBy(readerId));
}
