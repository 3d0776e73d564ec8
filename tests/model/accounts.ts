// The rules of accounts and their relationships. See model.ts.
import { WIDEST_FIRST } from './model.ts';

export const blocked = (a, b) => a.blocks.has(b) || b.blocks.has(a);

export function end(a, b) {
  a.follows.delete(b);
  a.asks.delete(b);
  b.closeFriends.delete(a);
  a.hidesRepostsOf.delete(b);
  a.bells.delete(b);
}

export const isIn = (me, author, audience) =>
  me === author ||
  {
    PUBLIC: true,
    FOLLOWERS: me.follows.has(author),
    CLOSE_FRIENDS: author.closeFriends.has(me),
    ONLY_ME: false,
  }[audience];

export function relate(mutation, me, other, muteLasts) {
  if (me.suspended) return 'FORBIDDEN';
  if (other.suspended && ['follow', 'acceptFollowRequest'].includes(mutation)) return 'NOT_FOUND';
  if (mutation === 'follow') {
    if (blocked(me, other)) return 'FORBIDDEN';
    if (!me.follows.has(other)) (other.isPrivate ? me.asks : me.follows).add(other);
  }
  if (mutation === 'acceptFollowRequest') {
    if (!other.asks.delete(me) && !other.follows.has(me)) return 'NOT_FOUND';
    other.follows.add(me);
  }
  if (mutation === 'block' && !blocked(me, other)) {
    me.beforeBlock.set(other, { audiences: WIDEST_FIRST.filter((it) => isIn(me, other, it)) });
    other.beforeBlock.set(me, { audiences: WIDEST_FIRST.filter((it) => isIn(other, me, it)) });
  }
  if (mutation === 'unfollow' || mutation === 'block') end(me, other);
  if (mutation === 'removeFollower' || mutation === 'block') end(other, me);
  if (mutation === 'block') me.blocks.add(other);
  if (mutation === 'unblock') me.blocks.delete(other);
  if (mutation === 'mute' || mutation === 'unmute') me.mutes.delete(other);
  if (mutation === 'mute' && muteLasts) me.mutes.add(other);
}

export function updateFollow(me, other, { showsReposts, notifiesOfPosts }) {
  if (me.suspended || !me.follows.has(other)) return 'FORBIDDEN';
  if (showsReposts !== null) me.hidesRepostsOf[showsReposts ? 'delete' : 'add'](other);
  if (notifiesOfPosts === false) me.bells.delete(other);
  if (notifiesOfPosts && !me.bells.has(other)) me.bells.set(other, {});
}

export function setCloseFriend(me, other, close) {
  if (me.suspended) return 'FORBIDDEN';
  if (close && other.suspended) return 'NOT_FOUND';
  if (close && !other.follows.has(me)) return 'FORBIDDEN';
  me.closeFriends[close ? 'add' : 'delete'](other);
}

/** A follow that going public has accepted is still on its way, so the follower is marked as `mayLag`. */
export function setPrivate(model, me, isPrivate) {
  if (me.suspended) return 'FORBIDDEN';
  me.isPrivate = isPrivate;
  for (const other of isPrivate ? [] : model.accounts.filter(({ asks }) => asks.delete(me)))
    Object.assign(other, { mayLag: true }).follows.add(me);
}

export function setListed(me, other, isListed) {
  if (me.suspended) return 'FORBIDDEN';
  if (isListed && !seesProfile(me, other)) return 'NOT_FOUND';
  me.listed[isListed ? 'add' : 'delete'](other);
}

export function deleteAccount(model, me) {
  me.deleted = true;
  for (const space of model.spaces) space.forget(me);
  for (const post of model.posts) post.deleted ||= post.author === me;
  for (const marks of ['reposts', 'reactions', 'votes'])
    model[marks] = model[marks].filter(({ by }) => by !== me);
  for (const other of model.accounts) {
    end(me, other);
    end(other, me);
  }
}

export const seesProfile = (me, other) => !other.deleted && (me === other || !other.suspended);

export const seesContent = (me, other) =>
  me === other ||
  (seesProfile(me, other) && !blocked(me, other) && (!other.isPrivate || me.follows.has(other)));

export function followersOf(model, me) {
  return model.accounts.filter((other) => other.follows.has(me));
}

export function requestsTo(model, me) {
  return model.accounts.filter((other) => other.asks.has(me));
}
