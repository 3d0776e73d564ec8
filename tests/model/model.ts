// The rules of the API in the plainest form. It imports nothing, so it can share no mistake with the product.
// A method changes the state and returns nothing, or returns the error code that the API must give.
export class Model {
  accounts = [];
  posts = [];

  newAccount(identity) {
    const sets = { follows: new Set(), asks: new Set(), blocks: new Set(), mutes: new Set() };
    const account = { ...identity, ...sets, isPrivate: false, suspended: false, deleted: false };
    this.accounts.push(account);
    return account;
  }

  static blocked = (a, b) => a.blocks.has(b) || b.blocks.has(a);

  static end(a, b) {
    a.follows.delete(b);
    a.asks.delete(b);
  }

  relate(mutation, me, other, muteLasts) {
    if (me.suspended) return 'FORBIDDEN';
    if (other.suspended && ['follow', 'acceptFollowRequest'].includes(mutation)) return 'NOT_FOUND';
    if (mutation === 'follow') {
      if (Model.blocked(me, other)) return 'FORBIDDEN';
      if (!me.follows.has(other)) (other.isPrivate ? me.asks : me.follows).add(other);
    }
    if (mutation === 'acceptFollowRequest') {
      if (!other.asks.delete(me) && !other.follows.has(me)) return 'NOT_FOUND';
      other.follows.add(me);
    }
    if (mutation === 'unfollow' || mutation === 'block') Model.end(me, other);
    if (mutation === 'removeFollower' || mutation === 'block') Model.end(other, me);
    if (mutation === 'block') me.blocks.add(other);
    if (mutation === 'unblock') me.blocks.delete(other);
    if (mutation === 'mute' || mutation === 'unmute') me.mutes.delete(other);
    if (mutation === 'mute' && muteLasts) me.mutes.add(other);
  }

  setPrivate(me, isPrivate) {
    if (me.suspended) return 'FORBIDDEN';
    me.isPrivate = isPrivate;
    if (!isPrivate) for (const other of this.accounts) if (other.asks.delete(me)) other.follows.add(me);
  }

  deleteAccount(me) {
    if (me.suspended) return 'FORBIDDEN';
    me.deleted = true;
    this.posts = this.posts.filter((post) => post.author !== me);
    for (const other of this.accounts) {
      Model.end(me, other);
      Model.end(other, me);
    }
  }

  /** Newest first; of two posts in one millisecond, the later comes first. */
  addPost(post) {
    const older = this.posts.findIndex(({ createdAt }) => createdAt <= post.createdAt);
    this.posts.splice(older === -1 ? this.posts.length : older, 0, post);
  }

  feedOf(me) {
    return this.posts.filter(
      ({ author }) => author === me || (me.follows.has(author) && !me.mutes.has(author) && !author.suspended),
    );
  }

  /** Null if `me` may not see them. */
  postsOf(me, other) {
    const may =
      me === other ||
      (!other.suspended && !Model.blocked(me, other) && (!other.isPrivate || me.follows.has(other)));
    return may ? this.posts.filter(({ author }) => author === other) : null;
  }

  followersOf(me) {
    return this.accounts.filter((other) => other.follows.has(me));
  }

  requestsTo(me) {
    return this.accounts.filter((other) => other.asks.has(me));
  }
}
