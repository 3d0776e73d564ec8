// Who sees a post.
import { blocked, isIn } from './accounts.ts';

/** A SPACE post that its own author has taken out is WITHDRAWN. */
export const isWithheld = ({ state }) => ['HELD', 'REMOVED', 'WITHDRAWN'].includes(state);

export const isLimited = (post) => post.state === 'LIMITED' || post.author.state === 'LIMITED';

export const statusOf = ({ state, moderatorLabels: labels }) =>
  state === 'WITHDRAWN' ? { state: 'REMOVED', labels: [] } : { state, labels };

export const labelsOf = ({ label, moderatorLabels }) => [label ?? [], moderatorLabels].flat().toSorted();

export const reachOf = ({ audience, author }) =>
  audience === 'PUBLIC' && author.isPrivate ? 'FOLLOWERS' : audience;

export const isForEveryone = (post) =>
  post.audience === 'PUBLIC' &&
  !post.author.isPrivate &&
  !post.parent &&
  !isWithheld(post) &&
  !post.isExpired;

export function sees(me, post, { pastBlocks = post.space?.isModeratedBy(me) } = {}) {
  const { author, space, root } = post;
  if (post.deleted) return false;
  if (author === me) return true;
  if (author.suspended || isWithheld(post) || post.isExpired || (blocked(me, author) && !pastBlocks))
    return false;
  if (space)
    return space.isReadBy(me) && (!root || (sees(me, root, { pastBlocks }) && !blocked(author, root.author)));
  const follows = me.follows.has(author);
  if (!post.parent) return isIn(me, author, reachOf(post));
  return (
    sees(me, post.root) &&
    isIn(me, post.root.author, post.threadAudience) &&
    !blocked(author, post.root.author) &&
    (!author.isPrivate || follows || post.parent.author === me)
  );
}

/** A moderator sees past a block, and does nothing past one. */
export const reaches = (me, post) => sees(me, post, { pastBlocks: false });

/** The post that shows inside a quote. */
export const quotedFor = (me, { author, quoted }) =>
  quoted && (quoted.isQuotable || quoted.author === author) && sees(me, quoted) ? quoted : undefined;

/** What holds for such a post depends on how far the erasure of an account has come, and on what a process has in memory. */
export const isBeingErased = ({ author, root }) =>
  author.deleted || (root?.author.deleted && root.placedIn?.length !== 0);

/** Someone who has left a space still sees their own posts in it, and nothing of what others do with those. */
export const hasLeft = (me, { space, root }) =>
  space && !space.deleted && !root?.author.deleted && !space.isReadBy(me);
