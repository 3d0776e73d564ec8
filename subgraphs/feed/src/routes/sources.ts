// The home feed's sources of spaces and tags.
import {
  defineFact,
  isDiscoverable,
  isWithheld,
  mayHaveTags,
  newestInSpaces,
  PLACES,
  placesOf,
  TAGGED,
  tagNamesOf,
} from '@fanline/posts';
import type { Entries, FeedSource, HydratedPost } from '@fanline/posts';
import { FOLLOWING, isRemoved, JOINED, loadSpace, publicSpaceId, type Space } from '@fanline/users';
import { loadRoutes } from './routes.ts';

const NO_ENTRIES: Entries = { candidates: [], next: null };

/** The first space that brings the post to the viewer's home feed. The viewer's own membership decides. */
export function homeSpaceOf(post: HydratedPost): Space | null {
  if (post.repost || isWithheld(post)) return null;
  return (
    placesOf(post).find(({ state, inHomeFeed, space }) => state === JOINED && inHomeFeed && !isRemoved(space))
      ?.space ?? null
  );
}

/** It is not looked for in the post of a followed author, which is in the feed anyway. */
const FOLLOWED_TAG = defineFact(
  (post) =>
    post.relationship.state !== FOLLOWING && mayHaveTags(post) && isDiscoverable(post) ? post.row : null,
  async (context, rows, viewerId) => {
    const { tags } = await loadRoutes(context, viewerId as bigint);
    if (tags.length === 0) return rows.map(() => null);
    return context.budget.meter.map(
      rows,
      (row) => tagNamesOf(row).find((name) => tags.includes(name)) ?? null,
    );
  },
);

/** The first of its tags that the viewer follows. */
export const homeTagOf = (post: HydratedPost): string | null => (post.repost ? null : FOLLOWED_TAG.of(post));

export const spacesOf = (readerId: bigint): FeedSource => ({
  rule: {
    name: 'in a joined space',
    cause: 'it is in none of the spaces that this account has in its feed',
    needs: [PLACES],
    allows: (post) => homeSpaceOf(post) !== null,
  },
  async newest(context, wanted) {
    const { spaceIds } = await loadRoutes(context, readerId);
    if (spaceIds.length === 0) return NO_ENTRIES;
    // A removed space keeps its members and its posts, which every page would otherwise pass over.
    const spaces = await loadSpace.many(context, spaceIds);
    const kept = spaceIds.filter((_id, at) => spaces[at] && !isRemoved(spaces[at]));
    return newestInSpaces(context, readerId, kept, wanted);
  },
  deliveryOf: (_platform, _entry, post) =>
    `it is pulled from the space ${publicSpaceId(homeSpaceOf(post)?.id ?? 0n)} at each read`,
});

export const tagsOf = (readerId: bigint): FeedSource => ({
  rule: {
    name: 'has a followed tag',
    cause: 'it is no public post with a tag that this account follows',
    needs: [FOLLOWED_TAG],
    allows: (post) => homeTagOf(post) !== null,
  },
  async newest(context, wanted) {
    const { tags } = await loadRoutes(context, readerId);
    return tags.length === 0 ? NO_ENTRIES : TAGGED.newest(context, tags, wanted);
  },
  deliveryOf: (_platform, _entry, post) => `it is pulled from the tag #${homeTagOf(post)} at each read`,
});
