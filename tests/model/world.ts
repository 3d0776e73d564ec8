import fc from 'fast-check';
import { expect } from 'vitest';
import { allPages, handles, nodes, texts, USER_PAGE } from '../support/client.ts';
import { Model } from './model.ts';

const WORLD_SIZE = 6;
/** Small enough that a few dozen posts cross every boundary. */
export const TINY = { TIMELINE_CAP: '12', FANOUT_THRESHOLD: '4' };

const WEIGHTS = {
  post: 60,
  read: 40,
  peek: 6,
  follow: 22,
  unfollow: 4,
  acceptFollowRequest: 5,
  removeFollower: 2,
  block: 1,
  unblock: 4,
  mute: 3,
  unmute: 4,
  privacy: 4,
  suspension: 3,
  edit: 4,
  deletePost: 6,
  deleteAccount: 1,
};

export const actions = fc.record({
  kind: fc.oneof(
    ...Object.entries(WEIGHTS).map(([kind, weight]) => ({ arbitrary: fc.constant(kind), weight })),
  ),
  who: fc.nat(WORLD_SIZE - 1),
  step: fc.integer({ min: 1, max: WORLD_SIZE - 1 }),
  number: fc.nat(999),
});

const shown = (accounts) =>
  [...accounts]
    .filter((account) => !account.suspended)
    .map((account) => account.handle)
    .toSorted();
let worlds = 0;

/** A few accounts, driven one action at a time in both the product and the model. */
export class World {
  model = new Model();
  seats = [];
  #name = `w${process.pid}_${++worlds}`;
  #written = 0;

  /** `attempt` runs one request; a fault run passes one that repeats it until it is answered. */
  constructor(app, attempt = (request) => request()) {
    this.app = app;
    this.attempt = attempt;
  }

  async populate() {
    for (let seat = 0; seat < WORLD_SIZE; seat++) await this.#seat(seat);
    for (let who = 0; who < WORLD_SIZE; who++) {
      for (const step of [1, 2, 4]) await this.perform({ kind: 'follow', who, step, number: 0 });
    }
    return this;
  }

  async #seat(seat) {
    const handle = `${this.#name}_${this.model.accounts.length}`;
    const client = await this.app.signIn(handle);
    const create =
      'mutation ($handle: String!) { createAccount(input: { handle: $handle }) { user { id } } }';
    const { id } = (await this.attempt(() => client.ask(create, { handle }))).createAccount.user;
    this.seats[seat] = this.model.newAccount({ id, handle, client });
  }

  /** Sends the request and requires the model's outcome. */
  async #write(expectedCode, request) {
    const outcome = await this.attempt(request).then(
      (data) => ({ data }),
      (error) => ({ code: error.code ?? error }),
    );
    expect(outcome.code).toBe(expectedCode);
    return outcome.data;
  }

  async perform({ kind, who, step, number }) {
    const { model } = this;
    const [me, other] = [this.seats[who], this.seats[(who + step) % WORLD_SIZE]];
    const { client } = me;
    const own = model.postsOf(me, me);
    const post = own[number % Math.min(own.length, 4)];
    const unlessSuspended = me.suspended ? 'FORBIDDEN' : undefined;
    const text = `${this.#name} ${++this.#written}`;
    switch (kind) {
      case 'read':
        return this.#readLoosely(me, 2 + (number % 3));
      case 'peek':
        return this.#peek(me, other);
      case 'post': {
        const create =
          'mutation ($text: String!) { createPost(input: { text: $text, clientId: $text }) { post { id createdAt } } }';
        const data = await this.#write(unlessSuspended, () => client.ask(create, { text }));
        return data && model.addPost({ ...data.createPost.post, author: me, text });
      }
      case 'edit': {
        const edit = 'mutation ($id: ID!, $text: String!) { editPost(id: $id, text: $text) { post { id } } }';
        if (post && (await this.#write(unlessSuspended, () => client.ask(edit, { id: post.id, text }))))
          post.text = text;
        return;
      }
      case 'deletePost':
        if (post && (await this.#write(unlessSuspended, () => client.deletePost(post))))
          model.posts.splice(model.posts.indexOf(post), 1);
        return;
      case 'privacy':
        return this.#write(model.setPrivate(me, number % 2 === 0), () =>
          client.update({ isPrivate: number % 2 === 0 }),
        );
      case 'suspension': {
        const target = this.seats.find((account) => account.suspended) ?? me;
        target.suspended = !target.suspended;
        return this.#write(undefined, () => this.app.staff.suspend(target, target.suspended));
      }
      case 'deleteAccount': {
        let tries = 0;
        // A repeat finds the account gone.
        const request = () =>
          (tries++, client.deleteAccount()).catch((error) =>
            tries > 1 && error.code === 'ACCOUNT_REQUIRED' ? {} : Promise.reject(error),
          );
        return (await this.#write(model.deleteAccount(me), request)) && this.#seat(who);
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

  /** With work still on its way, a page may lack others' posts, but shows nothing else, in order, and every own post. */
  async #readLoosely(me, first) {
    const page = await this.attempt(() => me.client.feed({ first }));
    const truth = this.model.feedOf(me);
    const got = texts(page);
    expect(got, 'a page is a part of the feed, in order').toEqual(
      truth.map((post) => post.text).filter((text) => got.includes(text)),
    );
    const covered = page.pageInfo.hasNextPage
      ? truth.slice(
          0,
          truth.findIndex((post) => post.text === got.at(-1)),
        )
      : truth;
    expect(got, 'own posts show at once').toEqual(
      expect.arrayContaining(covered.filter((post) => post.author === me).map((post) => post.text)),
    );
  }

  async #peek(me, other) {
    const [newest] = this.model.postsOf(other, other);
    const query =
      'query ($user: ID!, $post: ID!) { user(id: $user) { posts(first: 3) { edges { node { text } } } } post(id: $post) { text } }';
    const { user, post } = await this.attempt(() =>
      me.client.ask(query, { user: other.id, post: newest?.id ?? 'none' }),
    );
    const allowed = this.model.postsOf(me, other)?.map(({ text }) => text);
    // Only a request that an opening has accepted may still be on its way, which shows less and never more.
    if (user?.posts || !allowed || !other.isPrivate)
      expect(texts(user?.posts)).toEqual(allowed?.slice(0, 3) ?? null);
    if (post || !allowed || !other.isPrivate) expect(post?.text).toBe(allowed?.[0]);
  }

  /** After draining, every feed, list and count equals the model's. */
  async compare(first = 3) {
    for (const me of this.seats) {
      const feed = await allPages((page) => this.attempt(() => me.client.feed(page)), first);
      expect(nodes(feed), `the feed of ${me.handle}`).toEqual(
        this.model
          .feedOf(me)
          .map(({ id, text, author }) => ({ id, text, author: { handle: author.handle } })),
      );
      const lists = `followers { ${USER_PAGE} } following { ${USER_PAGE} } friends { ${USER_PAGE} }`;
      const { me: got, ...own } = await this.attempt(() =>
        me.client.ask(
          `{ me { followerCount followingCount postCount ${lists} } followRequests { ${USER_PAGE} } }`,
        ),
      );
      const followers = this.model.followersOf(me);
      expect(
        [got.followers, got.following, got.friends, own.followRequests].map((list) =>
          handles(list).toSorted(),
        ),
      ).toEqual(
        [
          followers,
          me.follows,
          followers.filter((other) => me.follows.has(other)),
          this.model.requestsTo(me),
        ].map(shown),
      );
      expect([got.followerCount, got.followingCount, got.postCount]).toEqual([
        followers.length,
        me.follows.size,
        this.model.postsOf(me, me).length,
      ]);
    }
  }
}
