// What is in an account's home feed. Pages, notices and `explainFeed` all decide by this.
import { FEED_MUTE_RULES, feedOf, NO_BLOCK, WHOLE_FEED, withoutEchoes } from '@fanline/posts';
import type { Circle, Feed, Filter, Rule } from '@fanline/posts';
import { followedIds, FOLLOWING, loadStandings, roughFollowingCount } from '@fanline/users';
import { homeSpaceOf, homeTagOf, spacesOf, tagsOf } from '../routes/sources.ts';
import { following, OWN_OR_FOLLOWED, type HomeRead } from './following.ts';
import { REPOSTS_SHOWN } from './hidden-reposts.ts';
import type { FeedEdge } from './page.ts';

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

/** What the home feed and For you leave out, by whichever route it comes. */
export const HOME_RULES: Rule[] = [NO_BLOCK, ...FEED_MUTE_RULES, REPOSTS_SHOWN];

const NOT_OWN_ENTRY: Rule = {
  name: 'not an own entry',
  allows: ({ authorId, repost }, viewer) => (repost?.by.id ?? authorId) !== viewer.id,
};

/** Staff get no more in their feed than anyone else. `read` is left out by a caller who only checks posts against the feed. */
export function homeOf(readerId: bigint, filter: Filter = WHOLE_FEED, read: HomeRead = {}): Feed {
  const feed = feedOf(
    { id: readerId, isStaff: false },
    [following(readerId, read), spacesOf(readerId), tagsOf(readerId)],
    filter,
    HOME_RULES,
  );
  // A space or a tag may bring the reader's own post. Echoes are found by `rules` alone, for which that post must still count.
  if (read.withoutOwn) feed.costlyRules = [NOT_OWN_ENTRY];
  return read.withEchoes ? feed : withoutEchoes(feed, followedBy(readerId));
}

/** An edge of the home feed, with its space or its tag if no author or reposter has brought it. */
export function withRoute(edge: FeedEdge): FeedEdge {
  const { node } = edge;
  if (OWN_OR_FOLLOWED.allows(node, { id: node.viewerId, isStaff: false })) return edge;
  const space = homeSpaceOf(node);
  return { space, tag: space ? null : homeTagOf(node), ...edge };
}
