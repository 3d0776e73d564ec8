// The rules of placing a post in spaces, taking it out and pinning it, and what a space then lists.
import { docketOf } from './docket.ts';
import { inOrder, isMuted, newestFirst } from './lists.ts';
import { isShownTo, rule } from './moderation.ts';
import { isWithheld, sees } from './seeing.ts';
import { STAFF } from './space.ts';

const MOST_PINS = 5;

/** The `audience` and the `space` of a new post, or its `refusal`. */
export function placingOf(me, spaces, wanted) {
  const isForMembers = spaces.some(({ reading }) => reading === 'MEMBERS');
  const audience = wanted ?? (isForMembers ? 'SPACE' : 'PUBLIC');
  if (me.suspended) return { refusal: 'FORBIDDEN' };
  const closed = spaces.find((space) => !space.takesPostsOf(me));
  if (closed) return { refusal: closed.isSeenBy(me) ? 'FORBIDDEN' : 'NOT_FOUND' };
  if (audience !== 'SPACE') return { audience };
  return spaces.length === 1 ? { audience, space: spaces[0] } : { refusal: 'BAD_USER_INPUT' };
}

const isPlacedIn = (space, post) => !post.deleted && post.spaces.includes(space);

export const isListedIn = (space, post) =>
  isPlacedIn(space, post) && !space.deleted && !isWithheld(post) && !post.isExpired;

export function takeOut(me, space, post) {
  if (me.suspended) return 'FORBIDDEN';
  const isOwn = post.author === me;
  const refusal = isOwn ? undefined : space.refusalOf(me, 'MODERATOR');
  if (refusal) return refusal;
  if (!isOwn && post.root && !post.deleted && !post.space && isPlacedIn(space, post.root))
    return 'BAD_USER_INPUT';
  const docket = docketOf(post);
  if (!isOwn && post.deleted && !post.space && docket.queues.has(space)) docket.queues.set(space, false);
  const isThere = post.space
    ? post.space === space && !docket.isGone() && (isOwn || !isWithheld(post))
    : isPlacedIn(space, post);
  if (!isThere) return;
  if (!isOwn && space.rankOf(post.author) >= space.rankOf(me)) return 'FORBIDDEN';
  if (post.space && !isOwn && rule(me, post, { action: 'REMOVE' })) return 'FORBIDDEN';
  if (post.space && isOwn) post.state = 'WITHDRAWN';
  if (!post.space && docket.queues.has(space)) docket.queues.set(space, false);
  Object.assign(post, { spaces: post.spaces.filter((other) => other !== space), isAsFirstHeld: false });
  docket.tell('post.taken-out', post.author, undefined, post.state === 'HELD' ? 'HELD' : undefined, space);
}

/** If there is no room for a pin, those of which one must give way. */
export function pinsInTheWay(me, space) {
  const { pins } = space ?? me;
  const isShown = (post) =>
    isShownTo(me, post) && (!space || (isListedIn(space, post) && (me === STAFF || !isMuted(me, post))));
  return pins.size === MOST_PINS ? [...pins].filter((post) => !isShown(post)) : [];
}

/** With no space, it is on the profile of `me`. */
export function setPinned(me, space, post, isPinned) {
  if (me.suspended) return 'FORBIDDEN';
  const refusal = space?.refusalOf(me, 'MODERATOR');
  if (refusal) return refusal;
  const { pins } = space ?? me;
  if (!isPinned) return void pins.delete(post);
  if (!isShownTo(me, post)) return 'NOT_FOUND';
  if (space ? !isListedIn(space, post) : post.author !== me || post.parent || post.space)
    return 'BAD_USER_INPUT';
  if (pins.has(post)) return;
  pins.delete(pinsInTheWay(me, space)[0]);
  if (pins.size === MOST_PINS) return 'LIMIT_EXCEEDED';
  pins.add(post);
}

/** Null unless `me` may read the space. */
export function feedOfSpace(model, me, space, order = 'NEWEST') {
  if (!space.isReadBy(me)) return null;
  const newest = model.posts
    .filter((post) => isListedIn(space, post) && sees(me, post) && !isMuted(me, post))
    .toSorted(newestFirst);
  return inOrder(model, newest, order);
}
