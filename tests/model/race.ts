import { expect } from 'vitest';
import { blocked } from './accounts.ts';
import { WORLD_SIZE } from './actions.ts';
import { compareInbox, logOf } from './compare-activity.ts';
import { extrasOf } from './content-actions.ts';
import { compareFeedMarker, markFeedRead } from './feed-marker.ts';
import { History, thingOf } from './history.ts';
import { EXCLUSIVE } from './model.ts';
import { AUDIENCES, kindOfReaction } from './post-acts.ts';
import { choicesOf, inputOf, stepsOf } from './steps.ts';
import { loadModel } from './stored-model.ts';
import { impossibleInCases } from './stored-moderation.ts';
import { World } from './world.ts';

/** What the loser of a race may be told. */
const REFUSALS = /^(FORBIDDEN|NOT_FOUND|CONFLICT|BAD_USER_INPUT|LIMIT_EXCEEDED|ACCOUNT_REQUIRED)$/;
const STARTS = /\.(started|requested|created|added|invited|banned|expired)$|^poll\.ended$/;

async function unlessRefused(work) {
  try {
    await work();
  } catch (error) {
    if (!REFUSALS.test(error.code)) throw error;
  }
}

function impossibleIn(space, posts) {
  const members = space.accountsIn('MEMBER');
  const placed = posts.filter(
    (post) => !post.deleted && !post.parent && (post.space === space || post.spaces.includes(space)),
  );
  return Object.entries({
    'members without an owner':
      !space.key && members.length > 0 && members.every((it) => space.tieOf(it).role !== 'OWNER'),
    'a membership of a deleted account or space': [...space.ties.keys()].some(
      (it) => it.deleted || space.deleted,
    ),
    'a SPACE post of a deleted space': space.deleted && placed.some((post) => post.space),
    'a post in a space that can still be opened': !space.deleted && !space.hasPosts && placed.length > 0,
    'too many pins': space.pins.size > 5,
  }).flatMap(([what, isSo]) => (isSo ? what : []));
}

/**
 * A world in which several clients call `perform` at once, on the same accounts and the newest few posts. No model can say
 * which of two racing requests wins. So the comparison takes the outcome from Postgres, requires that some order of the
 * requests could have led to it, and then holds every feed, list, count, inbox and event to it.
 */
export class Race extends World {
  /** The posts that were acknowledged, with `isDeleted` once their deletion was. */
  #made = [];
  #written = 0;
  /** Few, so that accounts compete for them. */
  #handles = [1, 2, 3].map((number) => `${this.tag.slice(1)}_r${number}`);

  recentPosts() {
    return this.#made.slice(-12);
  }

  async #post(me, number, { spaces = [], word, ...more }) {
    const text = `${this.name} ${++this.#written} ${word}${number % 5 === 0 ? ' Tea!' : ''}${number % 3 === 0 ? ` ${this.tag}` : ''}`;
    const extras = extrasOf(number);
    const input = {
      clientId: `key ${this.#written}`,
      kind: number % 4 === 0 ? 'run' : 'post',
      ...extras,
      ...more,
    };
    if (spaces.length > 0) input.spaceIds = spaces.map(({ id }) => id);
    const { id } = await this.attempt(() => me.client.post(text, input));
    this.#made.push({ id, author: me, ...extras, spaces, isReply: Boolean(more.replyToId) });
  }

  /** It is not always the account that was asked to post, since its subject may have signed up again meanwhile. */
  #authorOf(post) {
    return this.model.accounts.find(({ id }) => post.id.endsWith(`_${id.slice(1)}`));
  }

  /** Only one client replaces an account. The others go on using it, and naming it. */
  async #replace(seat, step, number) {
    const me = this.seats[seat];
    if (me.isLeaving) return;
    me.isLeaving = true;
    await this.attempt(this.deletionOf(me, step));
    me.isGone = true;
    // A late rename would reach the subject's new account, and a repeated `createAccount` would then be refused.
    await this.signUp(seat, number % 2 === 0 && !me.renames ? me : undefined);
  }

  async #rename(me, handle) {
    if (me.isGone) return;
    me.renames = (me.renames ?? 0) + 1;
    await this.attempt(() => me.client.update({ handle })).finally(() => me.renames--);
  }

  async #read(me, number) {
    const deleted = this.#made
      .filter((post) => post.isDeleted || this.#authorOf(post)?.isGone)
      .map(({ id }) => id);
    const { edges } = await this.attempt(() => me.client.feed({ first: 4 }));
    expect(edges.filter(({ node }) => deleted.includes(node.id))).toEqual([]);
    const upTo = edges[number % 8]?.cursor;
    if (upTo) await this.attempt(() => markFeedRead(me, upTo));
  }

  #atOnce(requests) {
    return Promise.all(requests.map((request) => unlessRefused(() => this.attempt(request))));
  }

  #act({ kind, who, step, number, placing, terms, attaching, word = '', ...named }) {
    const { me = this.seats[who], other = this.seats[(who + step) % WORLD_SIZE] } = named;
    const { client } = me;
    const post = named.post ?? this.#made.at(-1 - (number % Math.min(this.#made.length, 3)));
    const audience = AUDIENCES[number % AUDIENCES.length];
    const send = (request) => this.attempt(request);
    const onPost = (request) => post && send(request);
    const reaction = { kind: kindOfReaction(step) };
    switch (kind) {
      case 'read':
      case 'peek':
      case 'peekAtSpace':
      case 'forYou':
      case 'newList':
        return this.#read(me, number);
      case 'post':
        return this.#post(me, number, {
          audience,
          word,
          ...inputOf(terms),
          ...placing,
          quoteId: step === 1 ? post?.id : undefined,
        });
      case 'reply':
        return this.#post(me, number, { word, replyToId: post?.id });
      case 'repost':
      case 'undoRepost':
      case 'bookmark':
      case 'unbookmark':
        return onPost(() => client.mark(kind, post));
      case 'react':
      case 'unreact':
        return onPost(() => client.mark(kind, post, reaction));
      case 'edit':
        return onPost(() =>
          post.author.client.updatePost(post, { text: `${this.name} edit of ${post.id} ${number} ${word}` }),
        );
      case 'terms':
        return onPost(() => client.updatePost(post, inputOf(terms)));
      case 'attach':
        return send(() => client.updatePost(post, attaching));
      case 'upAndDownAtOnce':
        return post && this.#atOnce(EXCLUSIVE.map((it) => () => client.mark('react', post, { kind: it })));
      case 'twoVotesAtOnce': {
        const asking = this.#made.findLast(({ poll }) => poll);
        return asking && this.#atOnce([[0], [1 + (number % 2)]].map((it) => () => client.vote(asking, it)));
      }
      case 'audience':
        return post?.isReply || onPost(() => post.author.client.updatePost(post, { audience }));
      case 'deletePost':
        return onPost(async () => {
          post.mayBeDeleted = true;
          await post.author.client.deletePost(post);
          post.isDeleted = true;
        });
      case 'updateFollow':
        return send(() => client.updateFollow(other, choicesOf(number)));
      case 'closeFriend':
        return send(() => client.setCloseFriend(other, number % 4 > 0));
      case 'listed':
        return send(() =>
          client.onList(number % 5 > 0 ? 'addToUserList' : 'removeFromUserList', me.list, other),
        );
      case 'muteWord':
        return send(() => client.muteWord('tea', number % 2 === 0 ? null : false));
      case 'privacy':
        return send(() => client.update({ isPrivate: number % 2 === 0 }));
      case 'privateAndBack':
        return send(() => client.update({ isPrivate: true })).then(() =>
          send(() => client.update({ isPrivate: false })),
        );
      case 'blockAndUnblock':
        return send(() => client.act('block', other)).then(() => send(() => client.act('unblock', other)));
      case 'rename':
        return this.#rename(me, this.#handles[number % this.#handles.length]);
      case 'suspension': {
        // One account at a time, so that most of the world can still write.
        const target = this.seats.find(({ isToRestore }) => isToRestore) ?? me;
        const suspended = !target.isToRestore;
        Object.assign(target, { isToRestore: suspended, mayBeSuspended: true });
        return send(() => this.app.staff.suspend(target, suspended));
      }
      case 'deleteAccount':
        return this.#replace(who, step, number);
      default:
        return send(() => client.act(kind, other));
    }
  }

  async perform(action) {
    for (const { request, ...ordinary } of stepsOf(this, action))
      await unlessRefused(() => (request ? this.attempt(request) : this.#act({ ...action, ...ordinary })));
  }

  #requirePossibleOutcome() {
    const { accounts, posts, reposts, reactions, votes } = this.model;
    for (const { id, isDeleted, mayBeDeleted } of this.#made) {
      const stored = posts.find((post) => post.id === id);
      expect(Boolean(stored), 'an acknowledged post is stored until its author is erased').toBe(
        !this.#authorOf({ id }).isGone,
      );
      if (stored && !stored.space?.deleted && (isDeleted || !mayBeDeleted))
        expect(stored.deleted, 'a post is deleted if asked').toBe(Boolean(isDeleted));
    }
    const texts = posts.filter(({ deleted }) => !deleted).map(({ text }) => text);
    expect(texts, 'a repeated request makes one post').toEqual([...new Set(texts)]);
    expect(
      accounts.map(({ deleted }) => deleted),
      'an account is deleted if asked',
    ).toEqual(accounts.map(({ isGone = false }) => isGone));
    const impossible = accounts.flatMap((me) => [
      ...[...me.follows, ...me.asks]
        .filter((other) => blocked(me, other))
        .map(() => 'a follow across a block'),
      ...[...me.asks].filter((other) => !other.isPrivate).map(() => 'a request to a public account'),
      ...[...me.hidesRepostsOf, ...me.bells.keys()]
        .filter((other) => !me.follows.has(other))
        .map(() => 'a choice without a follow'),
      ...[...me.closeFriends]
        .filter((other) => !other.follows.has(me))
        .map(() => 'a close friend who does not follow'),
      ...[...me.follows, ...me.asks, ...me.blocks]
        .filter((other) => me.deleted || other.deleted)
        .map(() => 'a follow or a block with a deleted account'),
      ...(me.deleted ? [...me.mutes, ...me.listed, ...me.bookmarks] : []).map(
        () => 'a row of a deleted account',
      ),
    ]);
    expect([...impossible, ...this.model.spaces.flatMap((space) => impossibleIn(space, posts))]).toEqual([]);
    expect(posts.filter(({ author }) => author.deleted).length, 'posts of deleted accounts').toBe(0);
    expect(
      [...reposts, ...reactions, ...votes].filter(({ by, post }) => by.deleted || post.deleted).length,
      'marks of deleted accounts and posts',
    ).toBe(0);
    for (const marks of [votes, reactions.filter(({ kind }) => EXCLUSIVE.includes(kind))]) {
      const pairs = marks.map(({ by, post }) => `${by.id} ${post.id}`);
      expect(pairs, 'an account has one vote, and one exclusive kind, on a post').toEqual([
        ...new Set(pairs),
      ]);
    }
  }

  /** The newest event of each thing says whether that thing exists, and no version of it comes twice. */
  async #compareLog() {
    await logOf(this.app).readOn(this.attempt);
    const { accounts, posts, spaces } = this.model;
    const events = logOf(this.app)
      .eventsOf(this.model)
      .filter(({ type }) => !/^(inbox|report|decision|appeal)\.|\.updated$/.test(type))
      .toSorted((a, b) => a.version - b.version);
    const versions = events.map((event) => `${thingOf(event)} ${event.version}`);
    expect(versions).toEqual([...new Set(versions)]);
    const newest = new Map(events.map((event) => [thingOf(event), event]));
    for (const { id, deleted, suspended } of accounts)
      expect(newest.get(thingOf({ type: 'account', userId: id })).type).toMatch(
        deleted ? 'deleted' : suspended ? 'suspended' : /created|restored/,
      );
    // The deletion of an account is one event, and so is that of a post with its marks, or a space with its members.
    const gone = new Set(
      [...accounts, ...posts, ...spaces].filter(({ deleted }) => deleted).map(({ id }) => id),
    );
    const endedWith = ({ type, userId, targetId, postId, spaceId }) =>
      ({
        post: type === 'post.expired' ? [userId, postId] : [userId],
        poll: [userId, postId],
        space: [],
        membership: [userId, spaceId],
      })[type.split('.')[0]] ?? [userId, targetId, postId];
    const logged = [...newest.values()]
      .filter(
        (event) =>
          STARTS.test(event.type) &&
          event.type !== 'account.created' &&
          !endedWith(event).some((id) => gone.has(id)),
      )
      .map((event) => `${event.type} ${thingOf(event)}`);
    const existing = [...this.history.events]
      .filter(([thing]) => !thing.startsWith('account'))
      .map(([thing, [{ type }]]) => `${type} ${thing}`);
    expect(logged.toSorted()).toEqual(existing.toSorted());
  }

  /** A handle leads to the one account that has it, and to none once it is given up. */
  async #compareHandles() {
    for (const handle of this.#handles) {
      const { user } = await this.attempt(() => this.app.staff.ask(`{ user(handle: "${handle}") { id } }`));
      const owners = this.model.accounts.filter((account) => account.handle === handle);
      expect(user ? [user.id] : [], handle).toEqual(owners.map(({ id }) => id));
    }
  }

  async compare(first = 3, inFull = this.seats) {
    await loadModel(this.app, this.model);
    this.#requirePossibleOutcome();
    expect(await impossibleInCases(this.app, this.model)).toEqual([]);
    this.history = new History(this.model);
    this.history.note();
    await this.compareReads(first, inFull);
    // How a follow or a membership began is not in its final state, nor is which bells a post found on, or what a call of `notify` found hidden.
    const without = ['REQUEST_ACCEPTED', 'SPACE_INVITED', 'SPACE_ACCEPTED', 'POSTED', 'APP'];
    const own = inFull.flatMap((me) => [
      compareInbox(this, me, first, { without }),
      compareFeedMarker(this, me, { mayBeNewer: true }),
    ]);
    await Promise.all([this.#compareLog(), this.#compareHandles(), ...own]);
  }
}
