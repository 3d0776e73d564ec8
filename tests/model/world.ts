import { oncePer } from '@fanline/platform';
import { expect } from 'vitest';
import { ofUser, removing } from '../support/client.ts';
import { WORLD_SIZE } from './actions.ts';
import { compareInbox, compareLog, logOf } from './compare-activity.ts';
import { compareModeration } from './compare-moderation.ts';
import { peekAtSpace } from './compare-spaces.ts';
import { compareAll, peek, REACTION_KINDS, readForYou, readLoosely } from './compare.ts';
import { docketOf } from './docket.ts';
import { History } from './history.ts';
import { Model, UNMODERATED, USUAL_TERMS } from './model.ts';
import { changeIfAllowed, setSuspended, suspendAgain, verdictOn } from './moderation.ts';
import { placingOf } from './placements.ts';
import { choicesOf, inputOf, stepsOf } from './steps.ts';
import { placeOf } from './stored-model.ts';
import { dateNewTies, untilLeft } from './stored-spaces.ts';

/** Small enough that a few dozen posts cross every boundary. */
export const TINY = { TIMELINE_CAP: '12', FANOUT_THRESHOLD: '4', REACTION_KINDS: REACTION_KINDS.join() };

export const AUDIENCES = [...Array(7).fill('PUBLIC'), 'FOLLOWERS', 'FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME'];
const HOUR_MS = 3_600_000;

let worlds = 0;
/** Test files share this module, and a seed must give the same worlds whichever ran before. */
const worldsOf = oncePer(() => ({ count: 1 }));

/** A few accounts, driven one action at a time in both the product and the model. */
export class World {
  model = new Model();
  history = new History(this.model);
  seats = [];
  /** Those that are not deleted. */
  spaces = [];
  #name = `w${process.pid}_${++worlds}`;
  #written = 0;
  #signUps = 0;
  tag = `#${this.#name}`;

  /** `attempt` runs one request; a fault run passes one that repeats it until it is answered. */
  constructor(app, attempt = (request) => request()) {
    this.app = app;
    this.attempt = attempt;
    this.hasCheck = Boolean(app.config.CHECK_URL);
  }

  async populate() {
    for (let seat = 0; seat < WORLD_SIZE; seat++) await this.signUp(seat);
    for (let who = 0; who < WORLD_SIZE; who++) {
      for (const step of [1, 2, 4]) await this.perform({ kind: 'follow', who, step, number: 0 });
    }
    // The first seat gets a fourth follower, so that its posts are pulled from the start.
    await this.perform({ kind: 'follow', who: 3, step: 3, number: 0 });
    // Some bells are on, and some reposts hidden.
    for (let who = 0; who < WORLD_SIZE; who++)
      await this.perform({ kind: 'updateFollow', who, step: 1, number: who });
    await this.perform({ kind: 'firstSpaces', who: 0, dice: worldsOf(this.app).count++ });
    return this;
  }

  newName() {
    return `${this.#name}_r${++this.#written}`;
  }

  recentPosts() {
    return this.model.posts.filter((post) => !Model.isBeingErased(post)).slice(-40);
  }

  /** `former` is the deleted account of someone who signs up again. */
  async signUp(seat, former) {
    const handle = `${this.#name}_${this.#signUps++}`;
    const client = former?.client ?? (await this.app.signIn(handle));
    const create =
      'mutation ($handle: String!) { createAccount(input: { handle: $handle }) { user { id } } }';
    const { id } = (await this.attempt(() => client.ask(create, { handle }))).createAccount.user;
    const me = this.model.newAccount({ id, handle, client });
    this.history.note();
    // A suspension outlasts signing up again. A racer may have suspended the former account.
    if (former?.suspended) suspendAgain(me, former);
    this.history.note();
    if (former?.suspended || former?.mayBeSuspended)
      await this.attempt(() => this.app.staff.suspend(me, false));
    setSuspended(me, false);
    me.list = await this.attempt(() => client.makeList('mine'));
    this.seats[seat] = me;
    for (const other of this.seats) if (other.blocks.has(former)) other.blocks.add(this.seats[seat]);
    for (const space of former?.bannedFrom ?? []) space.banAgain(this.seats[seat]);
    this.history.note();
  }

  /** A request that deletes the account, by staff or by its owner. */
  deletionOf(me, step) {
    return step === 1
      ? removing('NOT_FOUND', () => this.app.staff.erase(me))
      : removing('ACCOUNT_REQUIRED', () => me.client.deleteAccount());
  }

  /** Sends the request and requires the model's outcome. Where two refusals apply, either is right. */
  async #write(expectedCode, request, otherCode) {
    const outcome = await this.attempt(request).then(
      (data) => ({ data }),
      (error) => ({ code: error.code ?? error }),
    );
    expect(outcome.code).toBeOneOf([expectedCode, otherCode ?? expectedCode]);
    return outcome.data;
  }

  /** A text that no other post has. Some have the world's tag, and some mention `other`. `forCheck` is a word that the check knows. */
  #newText(other, number, forCheck, earlier = []) {
    const isMention = number % 4 === 0;
    const word = ['', ' Tea!', ' team', '', ''][this.#written % 5];
    const text = `${this.#name} ${++this.#written}${word}${forCheck ? ` ${forCheck}` : ''}${number % 3 === 0 ? ` ${this.tag}` : ''}${isMention ? ` @${other.handle}` : ''}`;
    const isBound =
      !other.suspended || earlier.some(([account, handle]) => account === other && handle === other.handle);
    const mentioned = isMention && isBound ? [other] : [];
    return { text, mentioned, bindings: mentioned.map((account) => [account, account.handle]) };
  }

  async #post(me, other, number, { parent, quoted, placing, terms, word }) {
    const { spaces, audience } = placing ?? {
      spaces: [],
      audience: parent ? undefined : AUDIENCES[number % AUDIENCES.length],
    };
    const { refusal, ...placed } = parent ? { space: parent.space } : placingOf(me, spaces, audience);
    const post = {
      ...this.#newText(other, number, word),
      ...UNMODERATED,
      ...USUAL_TERMS,
      ...terms,
      author: me,
      kind: number % 5 === 0 ? 'run' : 'post',
      ...placed,
      spaces,
      placedIn: spaces,
      parent,
      root: parent?.root ?? parent,
      threadAudience: parent && Model.reachOf(parent.root ?? parent),
      quoted,
    };
    // Some are written up to two days back, so that reposts of them fall on both sides of the rule against echoes.
    const createdAt =
      number % 7 === 0 && !word ? new Date(Date.now() - (1 + (number % 47)) * HOUR_MS + 1e5) : undefined;
    const client = createdAt ? this.app.backendFor(me.client) : me.client;
    const { text, kind } = post;
    const input = {
      ...inputOf(terms),
      clientId: `key ${this.#written}`,
      kind,
      audience,
      createdAt,
      replyToId: parent?.id,
      quoteId: quoted?.id,
      spaceIds: placing?.spaces.map(({ id }) => id),
    };
    const verdict = this.hasCheck && !createdAt ? verdictOn(text, { isPost: true }) : undefined;
    const made = await this.#write(
      Model.refusalOfPost(me, post) ?? refusal ?? verdict?.refusal,
      () => client.post(text, input),
      refusal,
    );
    if (!made) return;
    for (const space of spaces) space.hasPosts = true;
    Object.assign(post, {
      id: made.id,
      isBackdated: Boolean(createdAt),
      place: placeOf(...made.id.slice(1).split('_')),
    });
    this.model.posts.push(post);
    if (verdict) docketOf(post).takeVerdict(verdict);
    post.isAsFirstHeld = verdict?.isHeld;
  }

  async #update(me, post, changes) {
    const { text, audience, replyPolicy, isQuotable, label } = changes;
    const isChecked = this.hasCheck && Model.isEdit(post, changes);
    const verdict = isChecked ? verdictOn(text ?? post.text, { isPost: true }) : undefined;
    const input = inputOf({ text, audience, replyPolicy, isQuotable, label });
    const refusal =
      Model.refusalOfEdit(me, post, changes) ??
      verdict?.refusal ??
      (verdict?.isHeld && docketOf(post).isUnderDecision() ? 'FORBIDDEN' : undefined);
    if (!(await this.#write(refusal, () => me.client.updatePost(post, input)))) return;
    if (Object.entries(changes).some(([field, value]) => post[field] !== value)) post.isAsFirstHeld = false;
    if (text) docketOf(post).noteEdit();
    changeIfAllowed(post, changes, verdict);
  }

  async #mark(mutation, me, post, kind) {
    await this.#write(this.model.mark(mutation, me, post, kind), () =>
      me.client.mark(mutation, post, { kind }),
    );
    const repost = this.model.reposts.find(({ place }) => !place);
    if (!repost) return;
    // The API gives a repost's place only in its cursor.
    const own = await this.attempt(() =>
      me.client.edges(ofUser(me, 'posts', 'reposts: true'), 'cursor node { id } repostedBy { id }', 100),
    );
    const { cursor } = own.find(({ node, repostedBy }) => repostedBy && node.id === post.id);
    repost.place = placeOf(...Buffer.from(cursor, 'base64url').toString().split(':').slice(1));
  }

  /** A block's time is on the clock of the server that took it, as a post's is. */
  async #dateBlock(me, other) {
    const [{ blocked_at: at }] = await this.attempt(() =>
      this.app.sql(
        'SELECT blocked_at FROM relationships WHERE user_id = $1 AND other_id = $2',
        me.id.slice(1),
        other.id.slice(1),
      ),
    );
    for (const before of [me.beforeBlock.get(other), other.beforeBlock.get(me)])
      if (before) before.ms ??= at.getTime();
  }

  async perform(action) {
    for (const { rule, request, ...ordinary } of stepsOf(this, action)) {
      await (request ? this.#write(rule(), request) : this.#act({ ...action, ...ordinary }));
      await dateNewTies(this);
      this.history.note();
    }
  }

  async #act({ kind, who, step, number, placing, terms, word = '', ...named }) {
    const { model } = this;
    const { me = this.seats[who], other = this.seats[(who + step) % WORLD_SIZE] } = named;
    const { client } = me;
    const oneOf = (all, latest) => all.at(-1 - (number % Math.min(all.length, latest)));
    const posts = named.post ? [named.post] : model.posts.filter((it) => !Model.isBeingErased(it));
    const own = oneOf(
      posts.filter(({ author, deleted }) => author === me && !deleted),
      4,
    );
    // Several accounts often meet on one post. While a follow is on its way, nobody can say what its owner may see.
    const post = me.mayLag ? undefined : oneOf(posts, 5);
    const older = me.mayLag
      ? undefined
      : oneOf(
          posts.filter((_post, at) => at % 6 === 0),
          3,
        );
    const unlessSuspended = me.suspended ? 'FORBIDDEN' : undefined;
    switch (kind) {
      case 'read':
        return readLoosely(this, me, 2 + (number % 3));
      case 'forYou':
        return readForYou(this, me);
      case 'peek':
        await logOf(this.app).readOn(this.attempt);
        return peek(this, me, other, step % 2 ? post : older);
      case 'peekAtSpace':
        return peekAtSpace(this, me, oneOf(this.spaces, 3));
      case 'post':
        return this.#post(me, other, number, {
          placing,
          terms,
          word,
          quoted: step === 1 || named.post ? post : undefined,
        });
      case 'reply':
        return this.#post(me, other, number, { word, parent: step % 2 ? post : older });
      case 'repost':
      case 'react':
        return (
          older &&
          this.#mark(
            kind,
            me,
            step === 1 ? post : older,
            kind === 'react' ? REACTION_KINDS[Number(step === 2)] : undefined,
          )
        );
      case 'undoRepost':
      case 'unreact': {
        const mark = oneOf(
          model[kind === 'unreact' ? 'reactions' : 'reposts'].filter(({ by }) => by === me),
          3,
        );
        return mark && this.#mark(kind, me, mark.post, mark.kind);
      }
      case 'bookmark':
      case 'unbookmark': {
        const target = kind === 'bookmark' ? post : oneOf([...me.bookmarks], 3);
        return (
          target &&
          this.#write(model.setBookmark(me, target, kind === 'bookmark'), () => client.mark(kind, target))
        );
      }
      case 'closeFriend': {
        const close = number % 4 > 0;
        return (
          other.mayLag ||
          this.#write(model.setCloseFriend(me, other, close), () => client.setCloseFriend(other, close))
        );
      }
      case 'updateFollow': {
        if (me.mayLag) return;
        const [followed = other, choices] = [step > 1 ? oneOf([...me.follows], 5) : other, choicesOf(number)];
        await this.#write(model.updateFollow(me, followed, choices), () =>
          client.updateFollow(followed, choices),
        );
        if (me.bells.has(followed)) me.bells.get(followed).ms ??= Date.now();
        return;
      }
      case 'block':
        return (
          (await this.#write(model.relate(kind, me, other), () => client.act(kind, other))) &&
          this.#dateBlock(me, other)
        );
      case 'edit':
        return own && this.#update(me, own, this.#newText(other, number, word, own.bindings));
      case 'audience':
        return (
          own && !own.parent && this.#update(me, own, { audience: AUDIENCES[number % AUDIENCES.length] })
        );
      case 'terms':
        return own && this.#update(me, own, terms);
      case 'deletePost': {
        const target = step % 2 || named.post ? own : post;
        return target && this.#write(model.deletePost(me, target), () => client.deletePost(target));
      }
      case 'rename': {
        const handle = `${this.newName()}${word}`;
        const verdict = this.hasCheck ? verdictOn(handle) : undefined;
        return this.#write(unlessSuspended ?? changeIfAllowed(me, { handle }, verdict), () =>
          client.update({ handle }),
        );
      }
      case 'listed': {
        const [member, isListed] = [number % 9 === 0 ? me : other, number % 5 > 0];
        const mutation = isListed ? 'addToUserList' : 'removeFromUserList';
        return this.#write(model.setListed(me, member, isListed), () =>
          client.onList(mutation, me.list, member),
        );
      }
      case 'newList': {
        const change = (mutation, more = '') =>
          client.ask(`mutation { ${mutation}(id: "${me.list.id}" ${more}) { __typename } }`);
        await this.#write(unlessSuspended, () => change('renameUserList', 'name: "old"'));
        if (
          !(await this.#write(
            unlessSuspended,
            removing('NOT_FOUND', () => change('deleteUserList')),
          ))
        )
          return;
        me.listed.clear();
        me.list = await this.attempt(() => client.makeList('mine'));
        return;
      }
      case 'muteWord': {
        const until = [null, '2999-01-01T00:00:00Z', '2001-01-01T00:00:00Z', false][number % 4];
        return (
          (await this.#write(unlessSuspended, () => client.muteWord('tea', until))) &&
          Object.assign(me, { mutesTea: number % 4 < 2 })
        );
      }
      case 'privacy': {
        const isPrivate = number % 2 === 0;
        const upsert = `mutation { upsertAccounts(accounts: { subject: "${client.subject}", isPrivate: ${isPrivate} }) { __typename } }`;
        return this.#write(model.setPrivate(me, isPrivate), () =>
          step === 1 && !me.suspended ? this.app.staff.ask(upsert) : client.update({ isPrivate }),
        );
      }
      case 'suspension': {
        const target = this.seats.find((account) => account.suspended) ?? me;
        return this.#write(setSuspended(target, !target.suspended), () =>
          this.app.staff.suspend(target, target.suspended),
        );
      }
      case 'deleteAccount': {
        const joined = this.spaces.filter((space) => space.has(me));
        await this.#write(model.deleteAccount(me), this.deletionOf(me, step));
        await this.signUp(who, number % 2 === 0 ? me : undefined);
        return untilLeft(this.app, joined, me);
      }
      case 'mute': {
        const until = [null, '2999-01-01T00:00:00Z', '2001-01-01T00:00:00Z'][number % 3];
        const mute =
          'mutation ($id: ID!, $until: DateTime) { mute(userId: $id, until: $until) { me { id } } }';
        return this.#write(model.relate(kind, me, other, number % 3 !== 2), () =>
          client.ask(mute, { id: other.id, until }),
        );
      }
      default:
        return this.#write(model.relate(kind, me, other), () => client.act(kind, other));
    }
  }

  /** After draining, every feed, list and count equals the model's. */
  async compare(first = 3) {
    for (const me of this.seats) me.mayLag = false;
    this.history.noteDrained();
    for (const [seat, me] of this.seats.entries())
      await compareAll(this, me, this.seats[(seat + first) % WORLD_SIZE], first);
    await Promise.all([
      compareLog(this),
      compareModeration(this),
      ...this.seats.map((me) => compareInbox(this, me, first)),
    ]);
  }
}
