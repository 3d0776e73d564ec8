import { oncePer } from '@fanline/platform';
import { expect } from 'vitest';
import { removing } from '../support/client.ts';
import { ACCOUNT_ACTS } from './account-acts.ts';
import { WORLD_SIZE } from './actions.ts';
import { compareInbox, compareLog, logOf } from './compare-activity.ts';
import { compareModeration } from './compare-moderation.ts';
import { peekAtSpace } from './compare-spaces.ts';
import { compareAll, compareHomeFeed, peek, readForYou, readLoosely } from './compare.ts';
import { compareFeedMarker, markFeedRead } from './feed-marker.ts';
import { History } from './history.ts';
import { EXCLUSIVE, Model, QUIET, REACTION_KINDS } from './model.ts';
import { setSuspended, suspendAgain } from './moderation.ts';
import { POST_ACTS } from './post-acts.ts';
import { searchLoosely } from './search.ts';
import { isBeingErased } from './seeing.ts';
import { stepsOf } from './steps.ts';
import { dateNewTies } from './stored-spaces.ts';

/** Small enough that a few dozen posts cross every boundary. */
export const TINY = {
  TIMELINE_CAP: '12',
  FANOUT_THRESHOLD: '4',
  REACTION_KINDS: REACTION_KINDS.join(),
  EXCLUSIVE_REACTIONS: EXCLUSIVE.join(),
  QUIET_REACTIONS: QUIET.join(),
};

const READ_ACTS = {
  async read(world, { me, other, step, number }) {
    const upTo = (await readLoosely(world, me, 2 + (number % 3)))[number % 2];
    if (step === 1) await searchLoosely(world, me, other, number);
    if (step > 3 && upTo)
      await world.write(me.suspended ? 'FORBIDDEN' : undefined, () => markFeedRead(me, upTo));
  },
  async forYou(world, { me, oneOf }) {
    const post = oneOf(await readForYou(world, me), 3);
    if (!post || me.suspended) return;
    const showLess = 'mutation ($id: ID!) { showLess(postId: $id) { postId } }';
    await world.attempt(() => me.client.ask(showLess, { id: post.id }));
    me.wantsLessOf.add(post);
    await readForYou(world, me);
  },
  async peek(world, { me, other, step, post, older }) {
    await logOf(world.app).readOn(world.attempt);
    await peek(world, me, other, step % 2 ? post : older);
  },
  peekAtSpace: (world, { me, oneOf }) => peekAtSpace(world, me, oneOf(world.spaces, 3)),
};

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
  name = `w${process.pid}_${++worlds}`;
  /** How many texts and names have been made. */
  written = 0;
  searches = 0;
  #signUps = 0;
  tag = `#${this.name}`;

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
    return `${this.name}_r${++this.written}`;
  }

  recentPosts() {
    return this.model.posts.filter((post) => !isBeingErased(post)).slice(-40);
  }

  /** `former` is the deleted account of someone who signs up again. */
  async signUp(seat, former) {
    const handle = `${this.name}_${this.#signUps++}`;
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

  /** Sends the request and requires the model's outcome. Where several refusals apply, any is right. */
  async write(refusals, request) {
    const outcome = await this.attempt(request).then(
      (data) => ({ data }),
      (error) => ({ code: error.code ?? error }),
    );
    expect(outcome.code).toBeOneOf([refusals].flat());
    return outcome.data;
  }

  async perform(action) {
    for (const { rule, request, ...ordinary } of stepsOf(this, action)) {
      await (request ? this.write(rule(), request) : this.#act({ ...action, ...ordinary }));
      await dateNewTies(this);
      this.history.note();
    }
  }

  /** Chooses what an ordinary action is about: `other`, a recent `post`, an `older` one, and one of the actor's `own`. */
  #act(action) {
    const { kind, who, step, number, word = '' } = action;
    const { me = this.seats[who], other = this.seats[(who + step) % WORLD_SIZE] } = action;
    const oneOf = (all, latest) => all.at(-1 - (number % Math.min(all.length, latest)));
    const posts = action.post ? [action.post] : this.model.posts.filter((it) => !isBeingErased(it));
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
    const act = READ_ACTS[kind] ?? POST_ACTS[kind] ?? ACCOUNT_ACTS[kind];
    return act(this, { ...action, me, other, word, oneOf, own, post, older, isNamed: Boolean(action.post) });
  }

  /** Compares all that the accounts `inFull` can read, and the home feeds of the others. Their inboxes are left to the caller. */
  async compareReads(first, inFull) {
    for (const [seat, me] of this.seats.entries()) {
      const other = this.seats[(seat + first) % WORLD_SIZE];
      await (inFull.includes(me) ? compareAll(this, me, other, first) : compareHomeFeed(this, me, first));
    }
  }

  /** After draining, every feed, list and count equals the model's. */
  async compare(first = 3, inFull = this.seats) {
    for (const me of this.seats) me.mayLag = false;
    for (const post of this.model.posts) post.mayBeCounted = false;
    this.history.noteDrained();
    await this.compareReads(first, inFull);
    await Promise.all([
      compareLog(this),
      compareModeration(this),
      ...inFull.flatMap((me) => [compareInbox(this, me, first), compareFeedMarker(this, me)]),
    ]);
  }
}
