// Placement says where a post is listed, and its audience says who may see it.
import { loadAccesses, type Access } from '@fanline/users';
import { defineFact, type HydratedPost } from '../hydration/facts.ts';
import type { ShownRow } from '../hydration/post.ts';

/** A post stores the position of its state in this list, so the order is a data format. */
export const MODERATION_STATES = ['CLEAR', 'REMOVED'] as const;
export const [CLEAR, REMOVED] = [0, 1];

export const isListedIn = (post: ShownRow, spaceId: bigint): boolean =>
  post.deletedAt === null && post.spaceIds.includes(spaceId) && !post.takenOutOf.includes(spaceId);

/** The spaces in which a post was placed, less the deleted ones, each with the viewer's membership. */
export const PLACES = defineFact(
  ({ spaceIds }) => (spaceIds.length > 0 ? spaceIds : null),
  async (context, lists, viewerId) => {
    const all = await loadAccesses(context, viewerId, ([] as bigint[]).concat(...lists));
    return lists.map(({ length }) => all.splice(0, length).filter((access) => access !== null));
  },
);

/** Those of its PLACES that list it now. */
export const listingsOf = (post: HydratedPost): Access[] =>
  PLACES.of(post)?.filter(({ space }) => isListedIn(post, space.id)) ?? [];
