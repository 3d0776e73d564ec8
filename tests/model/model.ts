const WIDEST_FIRST = ['PUBLIC', 'FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME'];

export const UNMODERATED = { state: 'CLEAR', moderatorLabels: [], serverData: null };
export const USUAL_TERMS = { replyPolicy: 'EVERYONE', isQuotable: true, label: null };

// The rules of the API in the plainest form. It imports nothing, so it can share no mistake with the product.
// A method changes the state and returns nothing, or returns the error code that the API must give.
export class Model {
  accounts = [];
  /** Deleted ones too. See space.ts. */
  spaces = [];
  /**
   * Deleted ones too. A post has `author`, `text`, `kind`, `audience`, `place`, its terms, and perhaps `quoted`.
   * Its `spaces` are those that it was `placedIn`, less those that it was taken out of.
   * A reply has `parent`, `root` and `threadAudience`. A SPACE post and its replies have a `space`.
   * Posts, accounts and spaces have a `state`, `moderatorLabels` and `serverData`. See docket.ts.
   */
  posts = [];
  /** Each has `by`, `post` and `place`. */
  reposts = [];
  /** Each has `by`, `post` and `kind`. */
  reactions = [];

  newAccount(identity) {
    const sets = Object.fromEntries(
      ['follows', 'asks', 'blocks', 'mutes', 'closeFriends', 'listed', 'bookmarks', 'pins', 'bannedFrom'].map(
        (name) => [name, new Set()],
      ),
    );
    const account = {
      ...identity,
      ...sets,
      ...UNMODERATED,
      /** By another account, the audiences of theirs that this one was in when a block began, with the time `ms`. */
      beforeBlock: new Map(),
      hidesRepostsOf: new Set(),
      /** By a followed account. A bell that is turned on again is a new one. */
      bells: new Map(),
      isPrivate: false,
      suspended: false,
      deleted: false,
    };
    this.accounts.push(account);
    return account;
  }

  static blocked = (a, b) => a.blocks.has(b) || b.blocks.has(a);

  static end(a, b) {
    a.follows.delete(b);
    a.asks.delete(b);
    b.closeFriends.delete(a);
    a.hidesRepostsOf.delete(b);
    a.bells.delete(b);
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
    if (mutation === 'block' && !Model.blocked(me, other)) {
      me.beforeBlock.set(other, { audiences: WIDEST_FIRST.filter((it) => Model.isIn(me, other, it)) });
      other.beforeBlock.set(me, { audiences: WIDEST_FIRST.filter((it) => Model.isIn(other, me, it)) });
    }
    if (mutation === 'unfollow' || mutation === 'block') Model.end(me, other);
    if (mutation === 'removeFollower' || mutation === 'block') Model.end(other, me);
    if (mutation === 'block') me.blocks.add(other);
    if (mutation === 'unblock') me.blocks.delete(other);
    if (mutation === 'mute' || mutation === 'unmute') me.mutes.delete(other);
    if (mutation === 'mute' && muteLasts) me.mutes.add(other);
  }

  updateFollow(me, other, { showsReposts, notifiesOfPosts }) {
    if (me.suspended || !me.follows.has(other)) return 'FORBIDDEN';
    if (showsReposts !== null) me.hidesRepostsOf[showsReposts ? 'delete' : 'add'](other);
    if (notifiesOfPosts === false) me.bells.delete(other);
    if (notifiesOfPosts && !me.bells.has(other)) me.bells.set(other, {});
  }

  setCloseFriend(me, other, close) {
    if (me.suspended) return 'FORBIDDEN';
    if (close && other.suspended) return 'NOT_FOUND';
    if (close && !other.follows.has(me)) return 'FORBIDDEN';
    me.closeFriends[close ? 'add' : 'delete'](other);
  }

  /** A follow that going public has accepted is still on its way, so the follower is marked as `mayLag`. */
  setPrivate(me, isPrivate) {
    if (me.suspended) return 'FORBIDDEN';
    me.isPrivate = isPrivate;
    for (const other of isPrivate ? [] : this.accounts.filter(({ asks }) => asks.delete(me)))
      Object.assign(other, { mayLag: true }).follows.add(me);
  }

  deleteAccount(me) {
    me.deleted = true;
    for (const space of this.spaces) space.forget(me);
    for (const post of this.posts) post.deleted ||= post.author === me;
    this.reposts = this.reposts.filter(({ by }) => by !== me);
    this.reactions = this.reactions.filter(({ by }) => by !== me);
    for (const other of this.accounts) {
      Model.end(me, other);
      Model.end(other, me);
    }
  }

  static seesProfile = (me, other) => !other.deleted && (me === other || !other.suspended);

  static seesContent = (me, other) =>
    me === other ||
    (Model.seesProfile(me, other) &&
      !Model.blocked(me, other) &&
      (!other.isPrivate || me.follows.has(other)));

  /** A SPACE post that its own author has taken out is WITHDRAWN. */
  static isWithheld = ({ state }) => ['HELD', 'REMOVED', 'WITHDRAWN'].includes(state);

  static isLimited = (post) => post.state === 'LIMITED' || post.author.state === 'LIMITED';

  static statusOf = ({ state, moderatorLabels: labels }) =>
    state === 'WITHDRAWN' ? { state: 'REMOVED', labels: [] } : { state, labels };

  static labelsOf = ({ label, moderatorLabels }) => [label ?? [], moderatorLabels].flat().toSorted();

  static sees(me, post, { pastBlocks = post.space?.isModeratedBy(me) } = {}) {
    const { author, space, root } = post;
    if (post.deleted) return false;
    if (author === me) return true;
    if (author.suspended || Model.isWithheld(post) || (Model.blocked(me, author) && !pastBlocks))
      return false;
    if (space)
      return (
        space.isReadBy(me) &&
        (!root || (Model.sees(me, root, { pastBlocks }) && !Model.blocked(author, root.author)))
      );
    const follows = me.follows.has(author);
    if (!post.parent) return Model.isIn(me, author, Model.reachOf(post));
    return (
      Model.sees(me, post.root) &&
      Model.isIn(me, post.root.author, post.threadAudience) &&
      !Model.blocked(author, post.root.author) &&
      (!author.isPrivate || follows || post.parent.author === me)
    );
  }

  static reachOf = ({ audience, author }) =>
    audience === 'PUBLIC' && author.isPrivate ? 'FOLLOWERS' : audience;

  static isIn = (me, author, audience) =>
    me === author ||
    {
      PUBLIC: true,
      FOLLOWERS: me.follows.has(author),
      CLOSE_FRIENDS: author.closeFriends.has(me),
      ONLY_ME: false,
    }[audience];

  /** A moderator sees past a block, and does nothing past one. */
  static reaches = (me, post) => Model.sees(me, post, { pastBlocks: false });

  /** In a space, that holds for one's own reply too. */
  static mayActOn = (me, post) =>
    Model.reaches(me, post) &&
    !(post.space && post.root && !post.root.deleted && Model.blocked(me, post.root.author));

  /** What holds for such a post depends on how far the erasure of an account has come, and on what a process has in memory. */
  static isBeingErased = ({ author, root }) =>
    author.deleted || (root?.author.deleted && root.placedIn?.length !== 0);

  /** Someone who has left a space still sees their own posts in it, and nothing of what others do with those. */
  static hasLeft = (me, { space, root }) =>
    space && !space.deleted && !root?.author.deleted && !space.isReadBy(me);

  static isBannedUnder(me, post) {
    const { author, space, deleted, spaces: listing } = post.root ?? post;
    const spaces = deleted ? [] : listing;
    return (space ? [space] : spaces.filter(({ reading }) => reading === 'EVERYONE' || author === me)).some(
      (it) => it.has(me, 'BANNED'),
    );
  }

  static mayWriteUnder = (me, post) =>
    !Model.isBannedUnder(me, post) && (!post.space || post.space.deleted || post.space.takesRepliesOf(me));

  /** Whether the changes say something new, or show the post to more people. */
  static isEdit = (post, { text, audience = post.audience, label = post.label }) =>
    Boolean(text) ||
    label !== post.label ||
    WIDEST_FIRST.indexOf(audience) < WIDEST_FIRST.indexOf(post.audience);

  static refusalOfEdit(me, post, changes) {
    const { root, space } = post;
    if (me.suspended || (root && Model.blocked(me, root.author))) return 'FORBIDDEN';
    if (changes.audience && space) return 'BAD_USER_INPUT';
    if (!Model.isEdit(post, changes)) return;
    if (Model.isWithheld(post)) return 'FORBIDDEN';
    if (!Model.mayWriteUnder(me, post) || (space && !root && !space.takesPostsOf(me))) return 'FORBIDDEN';
  }

  static isForEveryone = (post) =>
    post.audience === 'PUBLIC' && !post.author.isPrivate && !post.parent && !Model.isWithheld(post);

  static mayReplyTo = (me, { author, replyPolicy, mentioned }) =>
    me === author ||
    (replyPolicy !== 'NOBODY' && mentioned.includes(me)) ||
    { EVERYONE: true, FOLLOWERS: me.follows.has(author), FOLLOWED: author.follows.has(me) }[replyPolicy];

  /** The post that shows inside a quote. */
  static quotedFor = (me, { author, quoted }) =>
    quoted && (quoted.isQuotable || quoted.author === author) && Model.sees(me, quoted) ? quoted : undefined;

  /** For a post that answers or quotes others. */
  static refusalOfPost(me, { parent, quoted }) {
    if (me.suspended) return 'FORBIDDEN';
    const others = [parent, parent?.root, quoted].filter(Boolean);
    if (!others.every((post) => Model.sees(me, post))) return 'NOT_FOUND';
    if (!others.every((post) => Model.mayActOn(me, post))) return 'FORBIDDEN';
    if (quoted && !quoted.isQuotable && quoted.author !== me) return 'FORBIDDEN';
    if (!parent) return;
    const { root = parent } = parent;
    if (
      [parent, root].some(Model.isWithheld) ||
      !Model.mayWriteUnder(me, parent) ||
      !Model.mayReplyTo(me, root)
    )
      return 'FORBIDDEN';
  }

  static refusalOfDeletion(me, post) {
    if (me.suspended) return 'FORBIDDEN';
    if (post.author.deleted) return 'NOT_FOUND';
    if (post.author !== me && (post.root?.author !== me || Model.hasLeft(me, post)))
      return Model.sees(me, post) ? 'FORBIDDEN' : 'NOT_FOUND';
  }

  deletePost(me, post) {
    return Model.refusalOfDeletion(me, post) ?? void (post.deleted = true);
  }

  /** A reaction has a `kind`, and a repost has none. */
  static refusalOfMark(me, post, kind) {
    if (me.suspended) return 'FORBIDDEN';
    if (!Model.sees(me, post)) return 'NOT_FOUND';
    if (kind ? !Model.mayActOn(me, post) || Model.isBannedUnder(me, post) : !Model.isForEveryone(post))
      return 'FORBIDDEN';
  }

  static abilitiesOf = (me, post) => ({
    reply: !Model.refusalOfPost(me, { parent: post }),
    quote: !Model.refusalOfPost(me, { quoted: post }),
    repost: !Model.refusalOfMark(me, post),
    react: !Model.refusalOfMark(me, post, 'like'),
    edit: post.author === me && !Model.refusalOfEdit(me, post, { text: 'new' }),
    delete: !Model.refusalOfDeletion(me, post),
  });

  mark(mutation, me, post, kind) {
    if (me.suspended) return 'FORBIDDEN';
    const isOther = (mark) => mark.by !== me || mark.post !== post || mark.kind !== kind;
    const list = kind ? 'reactions' : 'reposts';
    if (mutation.startsWith('un')) return void (this[list] = this[list].filter(isOther));
    const refusal = Model.refusalOfMark(me, post, kind);
    if (refusal) return refusal;
    if (this[list].every(isOther)) this[list].push({ by: me, post, kind });
  }

  setBookmark(me, post, isKept) {
    if (me.suspended) return 'FORBIDDEN';
    if (isKept && !Model.sees(me, post)) return 'NOT_FOUND';
    me.bookmarks[isKept ? 'add' : 'delete'](post);
  }

  /** A `place` has the time `ms`, and breaks ties with `id` and then `authorId`. */
  static newestFirst = ({ place: a }, { place: b }) => Number(b.id - a.id) || Number(b.authorId - a.authorId);

  /** Every post and repost that `me` may see, newest first. */
  entriesFor(me) {
    const posts = this.posts.map((post) => ({ post, by: null, place: post.place }));
    const reposts = this.reposts.filter(
      ({ by, post }) =>
        Model.isForEveryone(post) && Model.seesContent(me, by) && !Model.blocked(by, post.author),
    );
    return [...posts, ...reposts].filter(({ post }) => Model.sees(me, post)).toSorted(Model.newestFirst);
  }

  /** The one word that an account may mute is `tea`, which some texts have as `Tea!`. */
  static hasMutedWord = (me, post) =>
    me.mutesTea &&
    post.author !== me &&
    [post, Model.quotedFor(me, post)].some((it) => it && Model.sees(me, it) && it.text.includes('Tea!'));

  static quotesMuted = (me, post) => post.author !== me && me.mutes.has(Model.quotedFor(me, post)?.author);

  static isMuted = (me, post) =>
    me.mutes.has(post.author) || Model.quotesMuted(me, post) || Model.hasMutedWord(me, post);

  /** Each world has one tag, so any # in a text is that one. */
  static isTagged = (post) => Model.isForEveryone(post) && !Model.isLimited(post) && post.text.includes('#');

  /** How an entry comes into the home feed: by an account, or else by a `space`, or else `byTag`. */
  static routeOf(me, { post, by }) {
    const from = by ?? post.author;
    if (!post.space && (from === me || (me.follows.has(from) && !me.mutes.has(from)))) return {};
    if (by || Model.isWithheld(post)) return null;
    const space = post.spaces.find((it) => it.isInHomeOf(me) && it.state !== 'REMOVED');
    if (space) return { space };
    return me.followsTag && Model.isTagged(post) ? { byTag: true } : null;
  }

  feedWithEchoes(me) {
    return this.entriesFor(me)
      .filter(({ post }) => !post.parent && !Model.blocked(me, post.author) && !Model.isMuted(me, post))
      .filter(({ by }) => !me.hidesRepostsOf.has(by))
      .map((entry) => ({ route: Model.routeOf(me, entry), ...entry }))
      .filter(({ route }) => route);
  }

  feedOf(me) {
    return Model.withoutEchoes(this.feedWithEchoes(me));
  }

  /** Each account has one list, whose members are `listed`. */
  listFeedOf(me) {
    const entries = this.entriesFor(me)
      .filter(
        ({ post, by }) =>
          !post.parent && !post.space && me.listed.has(by ?? post.author) && !Model.hasMutedWord(me, post),
      )
      .filter(({ by }) => !me.hidesRepostsOf.has(by))
      .filter(({ post }) => me.listed.has(post.author) || !me.mutes.has(post.author))
      .filter(({ post }) => !Model.quotesMuted(me, post) || me.listed.has(post.quoted.author));
    return Model.withoutEchoes(entries);
  }

  setListed(me, other, isListed) {
    if (me.suspended) return 'FORBIDDEN';
    if (isListed && !Model.seesProfile(me, other)) return 'NOT_FOUND';
    me.listed[isListed ? 'add' : 'delete'](other);
  }

  static withoutEchoes(entries) {
    const DAY_MS = 86_400_000;
    return entries.filter(
      (entry, index, all) =>
        !entry.by ||
        !all
          .slice(index + 1)
          .some(({ post, place }) => post === entry.post && place.ms >= entry.place.ms - DAY_MS),
    );
  }

  /** With replies, reposts and SPACE posts. Null if `me` may not see the list. */
  postsOf(me, other) {
    return Model.seesContent(me, other)
      ? this.entriesFor(me).filter(({ post, by }) => (by ?? post.author) === other)
      : null;
  }

  /** Oldest first; in one millisecond, by author. `tie` is `parent` or `root`. */
  repliesTo(me, post, tie) {
    return this.posts
      .filter((reply) => reply[tie] === post && Model.sees(me, reply))
      .filter(({ author, root }) => author === root.author || !me.mutes.has(author))
      .toSorted(
        ({ place: a }, { place: b }) => a.ms - b.ms || Number(a.authorId - b.authorId) || Number(a.id - b.id),
      );
  }

  /** The accounts of the marks that `me` may know of. */
  static markersFor(me, marks) {
    return marks
      .filter(({ post }) => !Model.hasLeft(me, post))
      .filter(({ by }) => Model.seesProfile(me, by) && !Model.blocked(me, by))
      .filter(({ by, post, kind }) => kind || post.author === me || Model.seesContent(me, by))
      .filter(({ by, post, kind }) => kind || (Model.isForEveryone(post) && !Model.blocked(by, post.author)))
      .map(({ by }) => by);
  }

  followersOf(me) {
    return this.accounts.filter((other) => other.follows.has(me));
  }

  requestsTo(me) {
    return this.accounts.filter((other) => other.asks.has(me));
  }
}
