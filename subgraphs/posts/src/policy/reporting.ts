// Who may report a post, and which moderators see its case. These read the facts that SEEING needs.
import { timeOfId } from '@fanline/platform';
import { canSeeProfile, isBlockedEitherWay, isModerator, narrowestAudienceOf } from '@fanline/users';
import type { Access, Standing, Viewer } from '@fanline/users';
import type { HydratedPost } from '../hydration/facts.ts';
import { isForSpace, PUBLIC, reachOf, SPACE } from './audience.ts';
import { HELD, isWithheld, REMOVED } from './moderation.ts';
import { PLACES } from './placement.ts';
import { firstBroken } from './rule.ts';
import {
  ifVisible,
  isInAudience,
  mayReadItsSpace,
  NOT_DELETED,
  NOT_EXPIRED,
  NOT_WITHHELD,
  rootOf,
  SEEING,
  spaceOf,
} from './seeing.ts';

/** The viewer was never in the audience of a post that was written after the block, and must not learn that it exists. */
function audienceButForBlock(row: Standing, post: HydratedPost): number {
  if (!isBlockedEitherWay(row)) return narrowestAudienceOf(row);
  return row.audienceUntil && timeOfId(post.id) <= row.audienceUntil ? row.audienceBeforeBlock : PUBLIC;
}

/** A block also ends the follow that put the viewer in the audience, so the audience is asked as it was before. */
export function mayReport(post: HydratedPost, viewer: Viewer): boolean {
  if (ifVisible(post, viewer)) return true;
  const both = [post, rootOf(post)];
  return (
    both.some(({ relationship }) => isBlockedEitherWay(relationship)) &&
    both.every(
      (it) =>
        NOT_DELETED.allows(it, viewer) &&
        !isWithheld(it) &&
        NOT_EXPIRED.allows(it, viewer) &&
        canSeeProfile(viewer, it.author) &&
        (it.authorId === viewer.id || isInAudience(it, viewer, (row) => audienceButForBlock(row, it))),
    ) &&
    mayReadItsSpace(post, viewer)
  );
}

/** The spaces whose moderators can do something about the post, with the viewer's memberships. */
export function queuesOf(post: HydratedPost): Access[] {
  const places = PLACES.of(isForSpace(post) ? rootOf(post) : post) ?? [];
  return isForSpace(post) ? places : places.filter(({ space }) => !post.takenOutOf.includes(space.id));
}

const IN_AUDIENCE = SEEING.filter(
  ({ name }) => ![NOT_DELETED, NOT_WITHHELD, NOT_EXPIRED].some((rule) => rule.name === name),
);

/**
 * For a moderator of one of its spaces. The post may have been deleted or removed, or have expired, since it was reported. In a space's own
 * thread, nothing that the root's author does, such as blocking the one whom they have reported, takes the case away.
 */
export function moderatorSeesCase(post: HydratedPost, viewer: Viewer): boolean {
  if (post.authorId === viewer.id || post.moderation === HELD) return false;
  if (!spaceOf(post)) return !firstBroken(IN_AUDIENCE, post, viewer);
  const root = rootOf(post);
  const isThreadShut = root !== post && (root.moderation === HELD || root.moderation === REMOVED);
  return canSeeProfile(viewer, post.author) && mayReadItsSpace(post, viewer) && !isThreadShut;
}

export const moderatesAPlace = (post: HydratedPost): boolean => queuesOf(post).some(isModerator);

/** How widely the post shows now, as a position in AUDIENCES. */
export const presentReachOf = (post: HydratedPost): number =>
  Math.max(reachOf(rootOf(post)), post.threadAudience ?? PUBLIC);

/** Whether a moderator who sees the case would have seen the post when it had this reach. */
export const wasInReach = (post: HydratedPost, reach: number): boolean =>
  reach === SPACE || reach <= narrowestAudienceOf(rootOf(post).relationship);
