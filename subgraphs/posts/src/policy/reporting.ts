// Who may report a post, and which moderators see its case. These read the facts that SEEING needs.
import { canSeeProfile, isBlockedEitherWay, isModerator, type Access, type Viewer } from '@fanline/users';
import type { HydratedPost } from '../hydration/facts.ts';
import { isForSpace, narrowestAudienceOf, ONLY_ME, PUBLIC, reachOf, SPACE } from './audience.ts';
import { HELD, isWithheld } from './moderation.ts';
import { PLACES } from './placement.ts';
import { firstBroken } from './rule.ts';
import { ifVisible, mayReadItsSpace, NOT_DELETED, NOT_WITHHELD, rootOf, SEEING } from './seeing.ts';

/** A block also ends the follow that put the viewer in the audience, so under one the audience is not asked. */
export function mayReport(post: HydratedPost, viewer: Viewer): boolean {
  if (ifVisible(post, viewer)) return true;
  const both = [post, rootOf(post)];
  return (
    both.some(({ relationship }) => isBlockedEitherWay(relationship)) &&
    both.every(
      (it) =>
        NOT_DELETED.allows(it, viewer) &&
        !isWithheld(it) &&
        canSeeProfile(viewer, it.author) &&
        (it.audience !== ONLY_ME || it.authorId === viewer.id),
    ) &&
    mayReadItsSpace(post, viewer)
  );
}

/** The spaces whose moderators can do something about the post, with the viewer's memberships. */
export function queuesOf(post: HydratedPost): Access[] {
  const places = PLACES.of(isForSpace(post) ? rootOf(post) : post) ?? [];
  return isForSpace(post) ? places : places.filter(({ space }) => !post.takenOutOf.includes(space.id));
}

const IN_AUDIENCE = SEEING.filter(({ name }) => name !== NOT_DELETED.name && name !== NOT_WITHHELD.name);

/** For a moderator of one of its spaces. The post may have been deleted or removed since it was reported. */
export const moderatorSeesCase = (post: HydratedPost, viewer: Viewer): boolean =>
  post.authorId !== viewer.id && post.moderation !== HELD && !firstBroken(IN_AUDIENCE, post, viewer);

export const moderatesAPlace = (post: HydratedPost): boolean => queuesOf(post).some(isModerator);

/** How widely the post shows now, as a position in AUDIENCES. */
export const presentReachOf = (post: HydratedPost): number =>
  Math.max(reachOf(rootOf(post)), post.threadAudience ?? PUBLIC);

/** Whether a moderator who sees the case would have seen the post when it had this reach. */
export const wasInReach = (post: HydratedPost, reach: number): boolean =>
  reach === SPACE || reach <= narrowestAudienceOf(rootOf(post).relationship);
