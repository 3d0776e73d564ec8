// What the log and the inboxes must know of the past. It follows from the model's states alone: after each action, this
// compares the model with what it was before.
import { isDeepStrictEqual } from 'node:util';
import { blocked, followersOf, requestsTo, seesProfile } from './accounts.ts';
import { callsShownTo } from './app-items.ts';
import { asChosen, isOff } from './inbox-choices.ts';
import { hasMutedWord } from './lists.ts';
import { QUIET } from './model.ts';
import { hasLeft, isBeingErased, isForEveryone, isWithheld, sees } from './seeing.ts';
import { changeInSpace, itemsAboutSpaces, thingsInSpaces } from './space-history.ts';

/** A post is taken out, and expires, apart from its other changes. */
const sortOf = (type) => (['post.taken-out', 'post.expired'].includes(type) ? type : type.split('.')[0]);

/** Names an account, a follow, a block, a space, a membership, a post, its taking out, its expiry, its poll's end, a repost, a reaction, a vote, an inbox item, or the reports, decisions or appeals about a target. */
export function thingOf({ type, userId, targetId, postId, spaceId, detail }) {
  const sort = sortOf(type);
  const aboutTarget = [userId, targetId, postId ?? spaceId];
  const parts = {
    post: [userId, targetId, postId],
    report: aboutTarget,
    decision: aboutTarget,
    appeal: aboutTarget,
    space: [spaceId],
    membership: [userId, spaceId],
    'post.taken-out': [postId, spaceId],
    'post.expired': [userId, postId],
    poll: [userId, postId],
    inbox: [userId, targetId, postId, spaceId, detail],
  };
  return [sort, ...(parts[sort] ?? [userId, targetId, postId, detail])].join(' ');
}

const nameOf = (it) =>
  thingOf({ ...it, userId: it.me?.id, targetId: it.other?.id, spaceId: it.space?.id, postId: it.post?.id });

const ENDS = {
  follow: 'follow.ended',
  block: 'block.ended',
  post: 'post.deleted',
  repost: 'repost.deleted',
  reaction: 'reaction.removed',
  vote: 'vote.removed',
};

/** A pattern for an event's `detail`. A decision may come before or after the job that finds a post's time has come. */
const MAYBE_HELD = '(HELD)?';

export class History {
  /** By thing, its events in order. One that is `isUnsure` has raced with background work, and may be missing unless it is the last and `isDue`. */
  events = new Map();
  /** By post, whose inbox it has come to, and as which type. */
  named = new Map();
  /** The items that letting a held post through must have rung, since their owners have been shown them ever since. */
  ringing = [];
  /** By post, and then by account, the bells that were on when it was written. */
  #bells = new Map();
  /** The posts that a worker has certainly told those accounts of. */
  #told = new Set();
  #held = new Set();
  #before = new Map();

  constructor(model) {
    this.model = model;
  }

  /** Each thing that exists now, with the type of event that brings it to its state, and what else can change in it. */
  #things() {
    const { accounts, posts, reposts, reactions, votes } = this.model;
    const live = posts.filter(({ deleted }) => !deleted);
    const byTime = (type, isSo) =>
      live.filter(isSo).map((post) => ({ type, me: post.author, post, isByJob: true }));
    const pairs = (type, set) => accounts.flatMap((me) => [...me[set]].map((other) => ({ type, me, other })));
    const mark =
      (type) =>
      ({ by, post, kind, options }) => ({
        type,
        me: by,
        other: post.author,
        post,
        detail: kind ?? options?.join(),
      });
    const things = [
      ...accounts.map((me) => ({ type: 'account.created', me, was: { ...me } })),
      ...pairs('follow.requested', 'asks'),
      ...pairs('follow.started', 'follows'),
      ...pairs('block.started', 'blocks'),
      ...live.map((post) => ({
        type: 'post.created',
        me: post.author,
        other: post.parent?.author,
        post,
        detail: post.state === 'HELD' ? 'HELD' : undefined,
        was: { ...post },
      })),
      ...reposts.map(mark('repost.created')),
      ...reactions.map(mark('reaction.added')),
      ...votes.map(mark('vote.added')),
      ...byTime('post.expired', (post) => post.isExpired),
      ...byTime('poll.ended', (post) => post.isClosed),
      ...thingsInSpaces(this.model),
    ];
    return new Map(things.map((it) => [nameOf(it), it]));
  }

  static #changeOf(before, now) {
    if ((now ?? before).space) return changeInSpace(before, now);
    // Deleting an account is one event.
    if (!now)
      return before.me.deleted || (!before.post && before.other.deleted) ? null : ENDS[sortOf(before.type)];
    if (before?.type !== now.type) return now.type;
    const differs = (...fields) =>
      fields.some((field) => !isDeepStrictEqual(before.was?.[field], now.was?.[field]));
    if (now.post)
      return differs('text', 'attachments', 'audience', 'replyPolicy', 'isQuotable', 'label')
        ? 'post.updated'
        : null;
    if (differs('deleted')) return 'account.deleted';
    if (differs('suspended')) return now.me.suspended ? 'account.suspended' : 'account.restored';
    return differs('handle', 'isPrivate') ? 'account.updated' : null;
  }

  #name(post, before) {
    const first = [
      [post.parent?.author, 'REPLIED'],
      [post.quoted?.author, 'QUOTED'],
    ];
    const known = [...first.map(([account]) => account), ...(before?.mentioned ?? [])];
    const mentioned = post.mentioned.filter((it) => !known.includes(it)).map((it) => [it, 'MENTIONED']);
    const fresh = before ? mentioned : post.isBackdated ? [] : [...first.toReversed(), ...mentioned];
    this.named.set(post, new Map([...(this.named.get(post) ?? []), ...fresh]));
  }

  #noteBells(post) {
    const { author, parent, space, isBackdated, place } = post;
    const listeners =
      parent || space || isBackdated ? [] : this.model.accounts.filter(({ bells }) => bells.has(author));
    // A held post's time is on its server's clock, which may be behind.
    const noteOf = (bell) => ({ bell, isUnsure: post.state === 'HELD' && place.ms < bell.ms });
    this.#bells.set(post, new Map(listeners.map((me) => [me, noteOf(me.bells.get(author))])));
  }

  /** A bell that is turned off before a worker comes to it gives no item. */
  #noteEndedBells() {
    for (const [post, notes] of this.#bells)
      for (const [me, note] of this.#told.has(post) ? [] : notes)
        note.isUnsure ||= me.bells.get(post.author) !== note.bell;
  }

  noteDrained() {
    for (const post of this.#bells.keys()) if (!isWithheld(post)) this.#told.add(post);
  }

  note() {
    const things = this.#things();
    for (const name of new Set([...this.#before.keys(), ...things.keys()])) {
      const [before, now] = [this.#before.get(name), things.get(name)];
      const type = History.#changeOf(before, now);
      if (!type) continue;
      const { me, post, isByJob } = now ?? before;
      const isAccepted = before?.type === 'follow.requested' && type === 'follow.started';
      // A worker deletes the posts of a deleted space, unless their author's erasure comes first.
      const isSwept = type === 'post.deleted' && post.space?.deleted;
      const isUnsure =
        (isAccepted && me.mayLag) || (!type.startsWith('post') && post?.deleted) || isSwept || isByJob;
      this.events.set(name, [
        ...(this.events.get(name) ?? []),
        {
          type,
          detail: isByJob ? MAYBE_HELD : (now ?? (before.space ? {} : before)).detail,
          isAccepted,
          isUnsure,
          isDue: () => (isSwept ? !me.deleted : this.#before.has(name)),
        },
      ]);
      if (type === 'post.created') this.#noteBells(post);
      if (type === 'post.created' || type === 'post.updated') this.#name(post, before?.was);
    }
    this.#before = things;
    this.#noteEndedBells();
    this.#noteModeration();
  }

  #noteModeration() {
    const { accounts, spaces, posts } = this.model;
    for (const { docket } of [...accounts, ...spaces, ...posts].filter((target) => target.docket)) {
      for (const { type, detail, ...about } of docket.events.splice(0)) {
        const name = nameOf({ type, ...about });
        this.events.set(name, [...(this.events.get(name) ?? []), { type, detail }]);
      }
      for (const notice of docket.notices) if (notice.decision) notice.to = notice.to.filter(docket.isOwnOf);
    }
    for (const post of posts) {
      if (post.state === 'HELD') this.#held.add(post);
      if (isWithheld(post) || !this.#held.delete(post)) continue;
      this.#name(post, { mentioned: [] });
      for (const [me, type] of this.named.get(post))
        if (me && !me.mayLag && (type === 'MENTIONED' || !post.isEdited))
          this.ringing.push({ me, type, post });
    }
    this.ringing = this.ringing.filter(
      ({ me, type, post }) =>
        !me.deleted && this.inboxOf(me).some((it) => it.type === type && it.post === post),
    );
  }

  /** Each item has its `type`, its `actors`, and perhaps a `post` or a `space`. A group stands for those of all days. */
  inboxOf(me) {
    const { accounts, posts, reposts, reactions, votes } = this.model;
    const isHeard = (actor) =>
      actor !== me && seesProfile(me, actor) && !blocked(me, actor) && !me.mutes.has(actor);
    const markers = (marks, post) => marks.filter((mark) => mark.post === post).map(({ by }) => by);
    const accepted = accounts.flatMap((other) => {
      const events = this.events.get(thingOf({ type: 'follow', userId: me.id, targetId: other.id })) ?? [];
      return me.follows.has(other) && events.at(-1)?.isAccepted
        ? { type: 'REQUEST_ACCEPTED', actors: [other] }
        : [];
    });
    const showsPost = (post) =>
      sees(me, post) && !hasLeft(me, post) && !me.mutes.has(post.author) && !hasMutedWord(me, post);
    const onPosts = posts.filter(showsPost).flatMap((post) => {
      const type = this.named.get(post)?.get(me);
      if (post.author !== me) {
        const [item, note] = [{ post, actors: [post.author] }, this.#bells.get(post)?.get(me)];
        if (type && !isOff(me, type) && (type !== 'MENTIONED' || post.mentioned.includes(me)))
          return { type, ...item };
        return note ? { type: 'POSTED', isUnsure: note.isUnsure, ...item } : [];
      }
      return [
        {
          type: 'REACTED',
          post,
          actors: markers(
            reactions.filter(({ kind }) => !QUIET.includes(kind)),
            post,
          ),
          isUnsure: post.space && isBeingErased(post),
        },
        { type: 'REPOSTED', post, actors: isForEveryone(post) ? markers(reposts, post) : [] },
      ];
    });
    return [
      { type: 'FOLLOWED', actors: followersOf(this.model, me) },
      ...requestsTo(this.model, me).map((actor) => ({ type: 'FOLLOW_REQUESTED', actors: [actor] })),
      ...accepted,
      ...onPosts,
      ...votes
        .filter(({ by, post }) => by === me && post.isClosed && showsPost(post))
        .map(({ post }) => ({ type: 'POLL_ENDED', post, actors: [], needsNoActor: true })),
      ...itemsAboutSpaces(this.model, me),
      ...callsShownTo(me, showsPost),
    ]
      .flatMap((item) => asChosen(me, item) ?? [])
      .map((item) => ({ ...item, actors: [...new Set(item.actors)].filter(isHeard) }))
      .filter(({ actors, needsNoActor }) => needsNoActor || actors.length > 0);
  }
}
