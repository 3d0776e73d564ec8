// The rules of one space and its members. It imports nothing, and a method that writes returns the error code
// that the API must give, or nothing.
export const STAFF = { blocks: new Set() };

export const WIDEST_FIRST = {
  reading: ['EVERYONE', 'MEMBERS'],
  posting: ['EVERYONE', 'MEMBERS', 'MODERATORS'],
  joining: ['OPEN', 'REQUEST', 'INVITE'],
  isListed: [true, false],
};

const RANKS = { MEMBER: 1, MODERATOR: 2, OWNER: 3 };
const NO_TIE = { state: 'NONE', role: null, inHomeFeed: false };

export class Space {
  reading = 'MEMBERS';
  posting = 'MEMBERS';
  joining = 'REQUEST';
  isListed = false;
  /** Only a space that the backend made has one. */
  key = null;
  hasPosts = false;
  deleted = false;
  state = 'CLEAR';
  moderatorLabels = [];
  serverData = null;
  /**
   * By account: its `state`, `role` and `inHomeFeed`, and `since` when it has been in that state. It may have been `invitedBy`
   * or `acceptedBy` someone. A request was `askedOf` those who have been moderators ever since.
   */
  ties = new Map();
  pins = new Set();

  constructor(fields, maker) {
    Object.assign(this, fields);
    if (maker) this.#set(maker, { state: 'MEMBER', inHomeFeed: true });
  }

  tieOf = (me) => this.ties.get(me) ?? NO_TIE;
  has = (me, state = 'MEMBER') => this.tieOf(me).state === state;
  rankOf = (me) => (me === STAFF ? 4 : (RANKS[this.tieOf(me).role] ?? 0));
  isModeratedBy = (me) => this.rankOf(me) >= RANKS.MODERATOR;
  existsFor = (me) => !this.deleted && (this.state !== 'REMOVED' || this.rankOf(me) >= RANKS.OWNER);
  isReadBy = (me) => this.existsFor(me) && (this.reading === 'EVERYONE' || this.rankOf(me) > 0);
  isInHomeOf = (me) => this.has(me) && this.tieOf(me).inHomeFeed;
  takesRepliesOf = (me) => (this.has(me) && this.state !== 'REMOVED') || this.takesPostsOf(me);

  isSeenBy(me) {
    const isSecret = !this.isListed && this.joining === 'INVITE';
    return this.isReadBy(me) || (this.existsFor(me) && (!isSecret || this.has(me, 'INVITED')));
  }

  takesPostsOf(me) {
    const least = { EVERYONE: 0, MEMBERS: RANKS.MEMBER, MODERATORS: RANKS.MODERATOR }[this.posting];
    return (
      this.state !== 'REMOVED' && this.isSeenBy(me) && !this.has(me, 'BANNED') && this.rankOf(me) >= least
    );
  }

  /** Earliest first. */
  accountsIn(state) {
    return [...this.ties.keys()]
      .filter((account) => this.has(account, state))
      .toSorted((a, b) => this.tieOf(a).since - this.tieOf(b).since || a.id.localeCompare(b.id));
  }

  #set(account, changes, by) {
    const before = this.tieOf(account);
    const { state = before.state } = changes;
    const begun = {
      role: state === 'MEMBER' ? 'MEMBER' : null,
      invitedBy: state === 'INVITED' && by,
      acceptedBy: state === 'MEMBER' && before.state === 'REQUESTED' && by,
      askedOf: state === 'REQUESTED' ? [...this.ties.keys()] : [],
    };
    this.ties.set(account, { ...(state === before.state ? before : begun), ...changes });
    if (state === 'NONE') this.ties.delete(account);
    for (const tie of this.ties.values()) tie.askedOf = tie.askedOf.filter(this.isModeratedBy);

    const members = this.accountsIn('MEMBER');
    if (this.key || members.some((member) => this.tieOf(member).role === 'OWNER')) return;
    const others = members.filter((member) => member !== account);
    const heir = others.find(this.isModeratedBy) ?? others[0] ?? members[0];
    if (heir) this.ties.set(heir, { ...this.tieOf(heir), role: 'OWNER' });
  }

  /** For a write that takes at least this role. */
  refusalOf(me, role) {
    if (me.suspended) return 'FORBIDDEN';
    if (!this.isSeenBy(me)) return 'NOT_FOUND';
    if (this.rankOf(me) < RANKS[role]) return 'FORBIDDEN';
  }

  /** Whether the settings give it a new name, or let more people in. */
  wouldAdd = ({ name, ...settings }) =>
    Boolean(name) ||
    Object.entries(settings).some(
      ([field, value]) => WIDEST_FIRST[field].indexOf(value) < WIDEST_FIRST[field].indexOf(this[field]),
    );

  refusalOfUpdate(me, settings) {
    const opens = settings.reading === 'EVERYONE' || (settings.joining === 'OPEN' && this.joining !== 'OPEN');
    const isShut = this.hasPosts && this.reading === 'MEMBERS';
    return this.refusalOf(me, 'OWNER') ?? (opens && isShut ? 'FORBIDDEN' : undefined);
  }

  delete(me, posts) {
    const refusal = this.refusalOf(me, 'OWNER');
    if (refusal) return refusal;
    this.deleted = true;
    this.ties.clear();
    for (const post of posts) post.deleted ||= post.space === this && !post.parent;
  }

  join(me, inHomeFeed) {
    const refusal = this.refusalOf(me);
    if (refusal) return refusal;
    const isLetIn = this.has(me) || this.has(me, 'INVITED') || this.joining === 'OPEN';
    if (this.has(me, 'BANNED') || (!isLetIn && this.joining === 'INVITE')) return 'FORBIDDEN';
    this.#set(me, { state: isLetIn ? 'MEMBER' : 'REQUESTED', inHomeFeed });
  }

  leave(me) {
    if (me.suspended) return 'FORBIDDEN';
    if (!this.has(me, 'BANNED')) this.#set(me, NO_TIE);
  }

  setMembership(me, other, wanted) {
    const refusal = this.refusalOf(me, me === other ? undefined : 'MODERATOR');
    if (refusal) return refusal;
    const before = this.tieOf(other);
    const hasAsked = ['REQUESTED', 'MEMBER'].includes(before.state);
    const state = wanted.state === 'INVITED' && hasAsked ? 'MEMBER' : (wanted.state ?? before.state);
    if (wanted.role && state !== 'MEMBER') return 'BAD_USER_INPUT';
    const role = state === 'MEMBER' ? (wanted.role ?? before.role ?? 'MEMBER') : null;
    if (state === before.state && role === before.role) return;
    if (other.suspended && me !== STAFF && state === 'INVITED') return 'NOT_FOUND';

    if (me === other) {
      const isAlone = !this.key && this.accountsIn('MEMBER').length === 1;
      if (!(RANKS[role] < this.rankOf(me))) return 'FORBIDDEN';
      return isAlone ? 'FORBIDDEN' : this.#set(me, { role });
    }
    if (this.rankOf(other) >= this.rankOf(me)) return 'FORBIDDEN';
    if (RANKS[role] > RANKS.MEMBER && this.rankOf(me) < RANKS.OWNER) return 'FORBIDDEN';
    if (state === 'MEMBER' && !hasAsked && me !== STAFF) return 'FORBIDDEN';
    if (state === 'INVITED' && (me.blocks.has(other) || other.blocks.has(me))) return 'FORBIDDEN';
    if (before.role === 'OWNER' && role && !this.key && this.accountsIn('MEMBER').length === 1)
      return 'FORBIDDEN';
    this.#set(other, { state, role, inHomeFeed: hasAsked ? before.inHomeFeed : true }, me);
  }

  /** For an account that is deleted. A ban waits for its subject's next account, and a space loses the profile that its only member gave it. */
  forget(me) {
    if (this.has(me, 'BANNED')) me.bannedFrom.add(this);
    if (!this.key && this.has(me) && this.accountsIn('MEMBER').length === 1)
      Object.assign(this, { name: '', isListed: false, erasedWith: me });
    this.#set(me, NO_TIE);
  }

  banAgain(me) {
    if (!this.deleted) this.#set(me, { state: 'BANNED' });
  }
}
