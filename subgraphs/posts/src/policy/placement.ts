// Placement says where a post is listed, and its audience says who may see it.
import { loadAccesses, type Access } from '@fanline/users';
import { defineFact, type HydratedPost } from '../hydration/facts.ts';
import type { ShownRow } from '../hydration/post.ts';
import { isWithheld } from './moderation.ts';

export const isPlacedIn = (post: ShownRow, spaceId: bigint): boolean =>
  post.deletedAt === null && post.spaceIds.includes(spaceId) && !post.takenOutOf.includes(spaceId);

/** A held, removed or expired post keeps its places, and is listed in none. */
export const isListedIn = (post: ShownRow, spaceId: bigint): boolean =>
  isPlacedIn(post, spaceId) && !isWithheld(post) && !post.isExpired;

/** The spaces in which a post was placed, less the deleted ones, each with the viewer's membership. */
export const PLACES = defineFact(
  ({ spaceIds }) => (spaceIds.length > 0 ? spaceIds : null),
  async (context, lists, viewerId) => {
    const all = await loadAccesses(context, viewerId, ([] as bigint[]).concat(...lists));
    return lists.map(({ length }) => all.splice(0, length).filter((access) => access !== null));
  },
);

/** Those of its PLACES that it has not been taken out of. */
export const placesOf = (post: HydratedPost): Access[] =>
  PLACES.of(post)?.filter(({ space }) => isPlacedIn(post, space.id)) ?? [];
