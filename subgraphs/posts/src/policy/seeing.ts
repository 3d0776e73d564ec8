// Who may see a post, by whichever way they come to it.
import type { Context } from '@fanline/platform';
import {
  canReadSpace,
  canSeeContent,
  canSeeProfile,
  isBlockedEitherWay,
  isModerator,
  isSelfOrStaff,
  loadBlocks,
  narrowestAudienceOf,
} from '@fanline/users';
import type { Access, Pair, Standing, Viewer } from '@fanline/users';
import { defineFact, hydrate, type Fact, type HydratedPost } from '../hydration/facts.ts';
import { keyOf, type PostKey } from '../hydration/key.ts';
import { loadStored } from '../hydration/load.ts';
import { isReply, type Post } from '../hydration/post.ts';
import { isForEveryone, isForSpace, PUBLIC, reachOf, SPACE } from './audience.ts';
import { hasExpired } from './expiry.ts';
import { isWithheld } from './moderation.ts';
import { PLACES } from './placement.ts';
import { firstBroken, needsOf, type Rule } from './rule.ts';

declare const passedRules: unique symbol;

/** What the resolvers of `Post` get. Only the policy makes one, so the type checker finds any way around it. */
export type VisiblePost = HydratedPost & { readonly [passedRules]: true };

/**
 * A fact that is another post, with all that the policy needs to know of that one. Show it through `ifVisible`.
 * If SEEING itself needs the fact, `mayBeIt` must end the chain, or one request could follow links without end.
 */
export const defineLinkedPost = (
  keyIn: (post: HydratedPost) => PostKey | null,
  mayBeIt: (linked: Post) => boolean = () => true,
): Fact<HydratedPost> =>
  defineFact(keyIn, async (context, keys, viewerId) => {
    const posts = (await loadStored(context, viewerId, keys)).map((post) =>
      post && mayBeIt(post) ? post : null,
    );
    await hydrate(
      context,
      posts.filter((post) => post !== null),
      needsOf(SEEING),
    );
    return posts;
  });

/** For a reply: the post that began its thread. */
export const ROOT = defineLinkedPost(
  (post) => keyOf(post.rootAuthorId, post.rootId),
  (root) => root.rootId === null,
);

/** The post that began its thread, which may be the post itself. */
export const rootOf = (post: HydratedPost): HydratedPost => ROOT.of(post) ?? post;

/** For a SPACE post or a reply to one: its space, unless that has been deleted. It needs ROOT and PLACES. */
export const spaceOf = (post: HydratedPost): Access | null =>
  (isForSpace(post) && PLACES.of(rootOf(post))?.[0]) || null;

/** False for a SPACE post's author who has left. They still see the post, and nothing of what members do with it. */
export function mayReadItsSpace(post: HydratedPost, viewer: Viewer): boolean {
  const access = spaceOf(post);
  return !access || canReadSpace(viewer, access);
}

export function moderatesItsSpace(post: HydratedPost): boolean {
  const access = spaceOf(post);
  return access !== null && isModerator(access);
}

/** For another account's reply: whether a block stands between its author and the root's. */
const BLOCK_IN_THREAD = defineFact(
  ({ rootAuthorId, authorId }): Pair | null =>
    rootAuthorId === null || rootAuthorId === authorId ? null : `${rootAuthorId}:${authorId}`,
  loadBlocks,
);

/** Whether a repost still holds, given whether a block stands between the reposter and the post's author. */
const allowsRepost = (post: Post, isBlocked: boolean): boolean => isForEveryone(post) && !isBlocked;

/** The same, for a repost that is not at hand. */
export const repostHolds = async (context: Context, post: Post, reposterId: bigint): Promise<boolean> =>
  allowsRepost(post, (await loadBlocks(context, [`${reposterId}:${post.authorId}`]))[0] !== false);

/** `audienceIn` gives the narrowest of an author's audiences that the viewer is in. */
export function isInAudience(
  post: HydratedPost,
  viewer: Viewer,
  audienceIn: (relationship: Standing) => number = narrowestAudienceOf,
): boolean {
  // The rule "may read its space" decides alone, whether or not the author is private.
  if (spaceOf(post)) return true;
  const root = ROOT.of(post);
  if (!root) return reachOf(post) <= audienceIn(post.relationship);
  const isInThreadAudience =
    viewer.id === root.authorId || (post.threadAudience ?? PUBLIC) <= audienceIn(root.relationship);
  const isOpen =
    !post.author.isPrivate || audienceIn(post.relationship) > PUBLIC || post.replyToAuthorId === viewer.id;
  return isInThreadAudience && isOpen;
}

/** The post's author and staff pass such a rule anyway. */
const forOthers = (rule: Rule): Rule => ({
  ...rule,
  allows: (post, viewer) => isSelfOrStaff(viewer, post.author) || rule.allows(post, viewer),
});

export const NOT_DELETED: Rule = {
  name: 'not deleted',
  cause: 'it or its author has been deleted',
  isByAuthor: true,
  allows: ({ deletedAt, repostId, author }) => deletedAt === null && repostId === null && !author.deleted,
};

export const NOT_WITHHELD: Rule = {
  name: 'not removed',
  cause: 'it is held or has been removed',
  allows: (post) => !isWithheld(post),
};

export const NOT_EXPIRED: Rule = {
  name: 'not expired',
  cause: 'it has expired',
  allows: (post) => !hasExpired(post, post.now),
};

/** The policy lets a moderator see past a block. A list that is not for moderating adds this. */
export const NO_BLOCK: Rule = {
  name: 'no block',
  cause: 'a block stands between the author and this account, or the author of its thread',
  isByAuthor: true,
  allows: ({ relationship }) => !isBlockedEitherWay(relationship),
};

export const NO_BLOCK_IN_THREAD: Rule = {
  name: NO_BLOCK.name,
  cause: NO_BLOCK.cause,
  needs: [BLOCK_IN_THREAD],
  allows: (post) => !BLOCK_IN_THREAD.of(post),
};

export const THREAD_VISIBLE: Rule = {
  name: 'thread visible',
  cause: 'it is a reply in a thread that this account may not see',
  needs: [ROOT],
  allows: (post, viewer) => !isReply(post) || ifVisible(ROOT.of(post), viewer) !== null,
};

/** A post is shown only if all of these hold. The first that does not is the reason that `explainFeed` gives. */
export const SEEING: Rule[] = [
  NOT_DELETED,
  {
    name: 'space not deleted',
    cause: 'it is for a space that has been deleted',
    needs: [ROOT, PLACES],
    allows: (post) => post.audience !== SPACE || spaceOf(post) !== null,
  },
  {
    name: 'author not suspended',
    cause: 'its author is suspended',
    isByAuthor: true,
    allows: ({ author }, viewer) => canSeeProfile(viewer, author),
  },
  {
    name: 'repost holds',
    cause: 'it is not public, or the reposter is suspended or has a block with the author',
    allows(post, viewer) {
      const { repost } = post;
      return (
        !repost ||
        (allowsRepost(post, repost.isBlocked) && canSeeContent(viewer, repost.by, repost.relationship))
      );
    },
  },
  forOthers(NOT_WITHHELD),
  forOthers(NOT_EXPIRED),
  forOthers({
    ...NO_BLOCK,
    needs: [ROOT, PLACES],
    allows: (post, viewer) => NO_BLOCK.allows(post, viewer) || moderatesItsSpace(post),
  }),
  forOthers(THREAD_VISIBLE),
  forOthers(NO_BLOCK_IN_THREAD),
  forOthers({
    name: 'may read its space',
    cause: 'it is for a space that has been removed, or for members, and this account is not one',
    needs: [ROOT, PLACES],
    allows: mayReadItsSpace,
  }),
  forOthers({
    name: 'in the audience',
    cause: 'this account is not in its audience, or does not follow its private author',
    isByAuthor: true,
    needs: [ROOT],
    allows: isInAudience,
  }),
];

/** The post, if the viewer may see it. */
export const ifVisible = (post: HydratedPost | null, viewer: Viewer): VisiblePost | null =>
  post && !firstBroken(SEEING, post, viewer) ? (post as VisiblePost) : null;
