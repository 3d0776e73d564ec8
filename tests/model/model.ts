export const WIDEST_FIRST = ['PUBLIC', 'FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME'];

export const REACTION_KINDS = ['like', 'wow', 'up', 'down'];
export const EXCLUSIVE = ['up', 'down'];
export const QUIET = ['down'];

export const UNMODERATED = { state: 'CLEAR', moderatorLabels: [], serverData: null };
export const USUAL_TERMS = { replyPolicy: 'EVERYONE', isQuotable: true, label: null };

// The state that the rules of the API work on. Those are in accounts.ts, seeing.ts, doing.ts and lists.ts, in the plainest form.
// They import nothing of the product, so they can share no mistake with it. A rule that writes changes the state and returns
// nothing, or returns the error code that the API must give.
export class Model {
  accounts = [];
  /** Deleted ones too. See space.ts. */
  spaces = [];
  /**
   * Deleted ones too. A post has `author`, `text`, `kind`, `audience`, `place`, its terms, and perhaps `quoted`.
   * Its `spaces` are those that it was `placedIn`, less those that it was taken out of.
   * It has `attachments`, and perhaps a `poll` that `isClosed`, or an `expiresAt` after which it `isExpired`.
   * A reply has `parent`, `root` and `threadAudience`. A SPACE post and its replies have a `space`.
   * Posts, accounts and spaces have a `state`, `moderatorLabels` and `serverData`. See docket.ts.
   */
  posts = [];
  /** Each has `by`, `post` and `place`. */
  reposts = [];
  /** Each has `by`, `post` and `kind`. */
  reactions = [];
  /** Each has `by`, `post` and its ascending `options`. */
  votes = [];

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
      feedMarker: null,
      wantsLessOf: new Set(),
      isPrivate: false,
      suspended: false,
      deleted: false,
    };
    this.accounts.push(account);
    return account;
  }
}
