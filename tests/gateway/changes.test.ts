// Notices come in rounds a second apart, so the tests run side by side, and each step changes many things at once.
import { Shares } from '@fanline/platform';
import { describe, expect, test, vi } from 'vitest';
import { newQueue } from '../../gateway/src/federation/notice-queue.ts';
import { vote } from '../support/polls.ts';
import { closePollNow, FAR_OFF } from '../support/times.ts';
import { inTurn, markRead, setInbox, setThreadMuted } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { launchHere, SERVING_ROLES, until } from '../support/launch.ts';
import { listen, STREAMS } from '../support/streams.ts';

const postChanged = (posts, fields = 'text') =>
  `subscription { postChanged(ids: ${JSON.stringify(posts.map(({ id }) => id))}) { id post { ${fields} } } }`;
const RELATIONSHIPS =
  'subscription { relationshipChanged { id relationship { following requested followedBy muting closeFriend } } }';
const COUNTS = 'subscription { inboxChanged { unreadInboxCount } }';
const NONE = { following: false, requested: false, followedBy: false, muting: false, closeFriend: false };

const noticesIn = ({ results }) => results.map((result) => Object.values(result.data ?? { result })[0]);
const postsIn = (stream) => noticesIn(stream).map(({ post }) => post);
const countsIn = (stream) => noticesIn(stream).map(({ unreadInboxCount }) => unreadInboxCount);
const byId = (stream, field) =>
  Object.fromEntries(noticesIn(stream).map((notice) => [notice.id, notice[field]]));

vi.setConfig({ maxConcurrency: 6 });
const app = useApp();
const forgetful = useApp({ MEMORY_MB: '0' }, { split: false });
const hooked = useApp({ APOLLO_PLUGINS: 'tests/support/around-notices.js' }, { split: false });

/** Once this has ended, every earlier change has had its notice. It takes two rounds, since one round's notices have no order. */
async function passRounds(context) {
  await app.drain();
  const author = await app.signUp('clock');
  const post = await author.post('0');
  const stream = await listen(context, 'SSE', author, postChanged([post]));
  for (const round of [1, 2]) {
    await author.updatePost(post, { text: String(round) });
    await until(() => stream.results.length === round);
  }
}

describe.concurrent.each(STREAMS)('over %s', (transport) => {
  test('postChanged has any selection across subgraphs, and null for a deleted post', async (context) => {
    const { expect } = context;
    const [author, reader] = await app.signUpAll('author', 'reader');
    const [edited, deleted] = await Promise.all([author.post('a'), author.post('b'), reader.follow(author)]);
    const query = `subscription Live($ids: [ID!]!, $more: Boolean = true) { ...Root }
      fragment Root on Subscription { change: postChanged(ids: $ids) { __typename id now: post { text ...More @include(if: $more) } } }
      fragment More on Post { author { relationship { following } } }`;
    const stream = await listen(context, transport, reader, query, {
      ids: [edited.id, deleted.id, edited.id],
    });
    await author.updatePost(edited, { text: 'edited' });
    await expect.poll(() => stream.results.length).toBe(1);
    await author.deletePost(deleted);
    const now = { text: 'edited', author: { relationship: { following: true } } };
    await expect
      .poll(() => stream.results)
      .toEqual([
        { data: { change: { __typename: 'PostChange', id: edited.id, now } } },
        { data: { change: { __typename: 'PostChange', id: deleted.id, now: null } } },
      ]);
  });

  test('relationshipChanged tells both accounts of an accepted request and of a removal', async (context) => {
    const [owner, fan] = await Promise.all([app.signUp('owner', { isPrivate: true }), app.signUp('fan')]);
    const [ofOwner, ofFan] = await Promise.all(
      [owner, fan].map((it) => listen(context, transport, it, RELATIONSHIPS)),
    );
    const hears = (stream, { id }, state) =>
      context.expect
        .poll(() => noticesIn(stream).at(-1))
        .toEqual({ id, relationship: { ...NONE, ...state } });
    await fan.follow(owner);
    await hears(ofFan, owner, { requested: true });
    await owner.act('acceptFollowRequest', fan);
    await Promise.all([hears(ofFan, owner, { following: true }), hears(ofOwner, fan, { followedBy: true })]);
    await owner.act('removeFollower', fan);
    await Promise.all([hears(ofFan, owner), hears(ofOwner, fan)]);
  });

  test('inboxChanged follows a like that is taken back, given again and read', async (context) => {
    const [owner, fan] = await app.signUpAll('owner', 'fan');
    const post = await owner.post('hello');
    const stream = await listen(context, transport, owner, COUNTS);
    const steps = [
      ...['react', 'unreact', 'react'].map((it) => () => fan.mark(it, post)),
      () => markRead(owner),
    ];
    for (const [at, step] of steps.entries())
      await step().then(() => until(() => stream.results.length > at));
    context.expect(countsIn(stream)).toEqual([1, 0, 1, 0]);
  });
});

describe.concurrent('postChanged', () => {
  const CAUSES = {
    removed: [(s) => s.staff.decide(s.post, 'REMOVE'), (s) => s.staff.decide(s.post, 'RESTORE')],
    narrowed: ['ONLY_ME', 'PUBLIC'].map((audience) => (s) => s.author.updatePost(s.post, { audience })),
    suspended: [true, false].map((is) => (s) => s.staff.suspend(s.author, is)),
    private: [true, false].map((isPrivate) => (s) => s.author.update({ isPrivate })),
    blocked: ['block', 'unblock'].map((it) => (s) => s.author.act(it, s.reader)),
    'root hidden': [
      ...['block', 'unblock'].map((it) => (s) => s.host.act(it, s.reader)),
      async (s) => s.author.reply(await s.host.post('root'), 'here'),
    ],
    'no follower': [
      (s) => s.author.act('removeFollower', s.reader),
      (s) => s.reader.follow(s.author),
      (s) => s.reader.follow(s.author).then(() => s.author.post('here', { audience: 'FOLLOWERS' })),
    ],
    'no member': [
      (s) => s.reader.leave(s.space),
      (s) => s.reader.join(s.space),
      async (s) => {
        s.space = await s.author.makeSpace('club', { joining: 'OPEN' });
        await s.reader.join(s.space);
        return s.author.postIn(s.space, 'here', { audience: 'SPACE' });
      },
    ],
  };

  test.for([
    ['', app],
    [' with no memory', forgetful],
  ])('a post goes and comes back by every cause%s', async ([, own], context) => {
    const scenes = await Promise.all(
      Object.entries(CAUSES).map(async ([cause, [hide, show, make = (s) => s.author.post('here')]]) => {
        const [author, reader, host] = await own.signUpAll('author', 'reader', 'host');
        const s = { cause, hide, show, author, reader, host, staff: own.staff };
        s.post = await make(s);
        await own.drain();
        return Object.assign(s, { stream: await listen(context, 'SSE', reader, postChanged([s.post])) });
      }),
    );
    const heard = () => context.expect.poll(() => scenes.map((s) => [s.cause, postsIn(s.stream)]));
    await Promise.all(scenes.map((s) => s.hide(s)));
    await heard().toEqual(scenes.map((s) => [s.cause, [null]]));
    await Promise.all(scenes.map((s) => s.show(s)));
    await heard().toEqual(scenes.map((s) => [s.cause, [null, { text: 'here' }]]));
  });

  test('many changes give few notices, and each listener ends with its own right answer', async (context) => {
    const [author, ...fans] = await app.signUpAll('author', ...Array(12).fill('fan'));
    const post = await author.post('hello');
    const fields = 'reactionCounts { count } replyCount repostCount labels';
    const streams = await Promise.all([
      ...[author, fans[0], app.signedOut].map((it) =>
        listen(context, 'SSE', it, postChanged([post], fields)),
      ),
      ...[author, fans[0]].map((it) =>
        listen(context, 'SSE', it, postChanged([post], `${fields} myReactions`)),
      ),
    ]);
    const startedAt = performance.now();
    await inTurn(app, ...fans.map((fan) => () => fan.mark('react', post)));
    await Promise.all([fans[0].mark('repost', post), fans[1].reply(post, 'hi')]);
    await app.staff.decide(post, 'LABEL', { labels: ['seen'] });
    const last = { reactionCounts: [{ count: 12 }], replyCount: 1, repostCount: 1, labels: ['seen'] };
    await context.expect
      .poll(() => streams.map((stream) => postsIn(stream).at(-1)))
      .toEqual([last, last, last, { ...last, myReactions: [] }, { ...last, myReactions: ['like'] }]);
    for (const { results } of streams)
      context.expect(results.length).toBeLessThanOrEqual(1 + (performance.now() - startedAt) / 1000);
  });

  test('a hidden change sends nothing, even if a field that is not live has changed before it', async (context) => {
    const [author, reader, other] = await app.signUpAll('author', 'reader', 'other');
    await inTurn(app, () => reader.follow(author));
    const [shown, hidden] = [await author.post('a'), await author.post('b', { audience: 'ONLY_ME' })];
    const stream = await listen(context, 'SSE', reader, postChanged([shown, hidden], 'text bookmarkedByMe'));
    await reader.mark('bookmark', shown);
    await Promise.all([
      author.setCloseFriend(reader),
      other.act('block', reader),
      app.staff.decide(shown, 'LIMIT'),
    ]);
    await author.updatePost(hidden, { text: 'c' }).then(() => author.deletePost(hidden));
    await passRounds(context);
    context.expect(stream).toMatchObject({ results: [], ended: false });
  });

  test('a listener who loses a post gets none of the notice that the others share', async (context) => {
    const [author, ...readers] = await app.signUpAll('author', 'blocked', 'reader', 'reader');
    const post = await author.post('a');
    const streams = await Promise.all(readers.map((it) => listen(context, 'SSE', it, postChanged([post]))));
    await author.act('block', readers[0]);
    await author.updatePost(post, { text: 'b' });
    await context.expect.poll(() => streams.map(postsIn)).toEqual([[null], [{ text: 'b' }], [{ text: 'b' }]]);
  });

  test("a reply's threadCount follows a reply elsewhere in its thread", async (context) => {
    const [host, reader] = await app.signUpAll('host', 'reader');
    const root = await host.post('root');
    const reply = await reader.reply(root, 'first');
    const stream = await listen(context, 'SSE', reader, postChanged([reply], 'threadCount'));
    await host.reply(root, 'second');
    await context.expect.poll(() => postsIn(stream)).toEqual([{ threadCount: 2 }]);
    await host.act('block', reader);
    await context.expect.poll(() => postsIn(stream).at(-1)).toEqual({ threadCount: 0 });
  });

  test("a poll's votes and its end are live, and so are the details of an attachment", async (context) => {
    const [author, voter] = await app.signUpAll('author', 'voter');
    const post = await author.post('tea?', {
      mediaIds: ['a.png'],
      poll: { options: ['yes', 'no'], closesAt: FAR_OFF },
    });
    const streams = await Promise.all(
      ['poll { options { voteCount } }', 'poll { myVotes }', 'poll { isClosed }', 'attachments { alt }'].map(
        (fields) => listen(context, 'SSE', voter, postChanged([post], fields)),
      ),
    );
    await vote(voter, post, 1);
    await author.updatePost(post, { attachments: [{ mediaId: 'a.png', alt: 'a cup' }] });
    const lastNotices = () => context.expect.poll(() => streams.map((stream) => postsIn(stream).at(-1)));
    const voted = [{ poll: { options: [{ voteCount: 0 }, { voteCount: 1 }] } }, { poll: { myVotes: [1] } }];
    const described = { attachments: [{ alt: 'a cup' }] };
    await lastNotices().toEqual([...voted, undefined, described]);
    // Only the worker that closes the poll is to tell of it.
    await closePollNow(app, post);
    await lastNotices().toEqual([...voted, { poll: { isClosed: true } }, described]);
  });

  test('a quoted post has the same live fields', async (context) => {
    const [author, quoter, reader] = await app.signUpAll('author', 'quoter', 'reader');
    const quoted = await author.post('a');
    const quote = await quoter.post('b', { quoteId: quoted.id });
    const stream = await listen(context, 'SSE', reader, postChanged([quote], 'quoted { labels replyCount }'));
    const hears = (state) => context.expect.poll(() => postsIn(stream).at(-1)).toEqual({ quoted: state });
    await app.staff.decide(quoted, 'LABEL', { labels: ['seen'] });
    await hears({ labels: ['seen'], replyCount: 0 });
    await quoter.reply(quoted, 'c');
    await hears({ labels: ['seen'], replyCount: 1 });
    await author.act('block', reader);
    await hears(null);
  });

  test("a field's error has its path in the notice", async (context) => {
    const author = await app.signUp('author');
    const posts = [await author.post('a'), await author.post('b')];
    const stream = await listen(
      context,
      'SSE',
      author,
      postChanged(posts, 'text replies(first: -1) { edges { cursor } }'),
    );
    await author.updatePost(posts[1], { text: 'c' });
    await context.expect
      .poll(() => stream.results)
      .toMatchObject([
        {
          data: { postChanged: { post: { text: 'c' } } },
          errors: [{ path: ['postChanged', 'post', 'replies'] }],
        },
      ]);
  });

  test.for([
    ['no id', [], 'text', 'ids must name at least one post'],
    ['101 ids', Array(101).fill('p1_1'), 'text', /ids.*100/],
    ["an account's id", ['p1_1', 'u1'], 'text', 'ids.1 is not the id of a post'],
    [
      'a selection that costs too much for all its ids',
      Array(100).fill('p1_1'),
      'replies(first: 100) { edges { cursor } }',
      /costs/,
    ],
  ])('it refuses %s', async ([, ids, fields, message], context) => {
    const stream = await listen(
      context,
      'SSE',
      app.signedOut,
      postChanged(
        ids.map((id) => ({ id })),
        fields,
      ),
    );
    await context.expect.poll(() => stream.results[0]?.errors[0].message).toMatch(message);
  });

  test("a subgraph gives no hints to another gateway's clients", async (context) => {
    context.skip(!app.split);
    const posts = { url: app.settings.POSTS_URL, headers: {} };
    const stream = await listen(context, 'SSE', posts, postChanged([{ id: 'p1_1' }]));
    await context.expect.poll(() => stream.results[0]?.errors[0].message).toMatch("Fanline's own gateway");
  });
});

describe('the queries of notices', () => {
  const POST_ADDED = (fields) => `subscription { postAdded { post: node { ${fields} } } }`;

  /** Counts them from now on. `first` runs between the listeners' check and the first one, and may give what is to follow that. */
  function watchQueries(context, first = async () => {}) {
    const queries = { count: 0 };
    globalThis.beforeNotice = () => (queries.count++ === 0 ? first() : undefined);
    context.onTestFinished(() => (globalThis.beforeNotice = undefined));
    return queries;
  }

  async function listenInTurn(context, clients, query) {
    const streams = [];
    for (const client of clients) streams.push(await listen(context, 'SSE', client, query));
    return streams;
  }

  test.for([
    ['its author', 'author', (s) => s.author.updatePost(s.post, { text: 'secret', audience: 'ONLY_ME' })],
    ['staff', 'staff', (s) => s.author.updatePost(s.post, { text: 'secret', audience: 'ONLY_ME' })],
    [
      'another reader',
      'other',
      (s) => s.author.act('block', s.reader).then(() => s.author.updatePost(s.post, { text: 'secret' })),
    ],
  ])('postChanged gives no version that is for %s, who listened first', async ([, first, hide], context) => {
    const [author, reader, other] = await hooked.signUpAll('author', 'reader', 'other');
    const s = { author, reader, other, staff: hooked.staff, post: await author.post('a') };
    const streams = await listenInTurn(context, [s[first], reader], postChanged([s.post]));
    watchQueries(context, () => hide(s).then(() => {}));
    await author.updatePost(s.post, { text: 'b' });
    await context.expect.poll(() => streams.map((it) => postsIn(it)[0])).toEqual([{ text: 'secret' }, null]);
  });

  test.for([
    ['text', 'secret'],
    ['labels', ['secret']],
  ])(
    'postAdded gives no %s of a version that is for its author, who listened first',
    async ([field, secret], context) => {
      const [author, reader] = await hooked.signUpAll('author', 'reader');
      await inTurn(hooked, () => reader.follow(author));
      const [own, heard] = await listenInTurn(context, [author, reader], POST_ADDED(field));
      const posting = author.post('a');
      watchQueries(context, () =>
        posting
          .then((post) => author.updatePost(post, { [field]: secret, audience: 'ONLY_ME' }))
          .then(() => {}),
      );
      await context.expect.poll(() => postsIn(own)).toEqual([{ [field]: secret }]);
      const seen = postsIn(heard).length;
      await author.post('last');
      await until(() => postsIn(own).length === 2 && postsIn(heard).length > seen);
      context.expect(JSON.stringify(heard.results)).not.toMatch('secret');
    },
  );

  test('the listeners of a public post share one, for its arrival and for a change', async (context) => {
    const [author, ...fans] = await hooked.signUpAll('author', 'fan', 'fan', 'fan');
    await inTurn(hooked, () => Promise.all(fans.map((fan) => fan.follow(author))));
    const fields = 'text data editedAt replyCount author { handle }';
    const added = await listenInTurn(context, fans, POST_ADDED(fields));
    const ofArrival = watchQueries(context);
    const post = await author.post('a', { data: { b: 1, a: 2 } });
    await until(() => added.every(({ results }) => results.length > 0));
    await hooked.drain();
    context.expect(ofArrival.count).toBe(1);
    const changed = await listenInTurn(context, fans, postChanged([post], `${fields} tags { name }`));
    const ofChange = watchQueries(context);
    await author.updatePost(post, { text: '#b' });
    await until(() => changed.every(({ results }) => results.length > 0));
    context.expect(ofChange.count).toBeLessThan(fans.length);
  });

  test("a change of the listener's own rows causes none unless it can change what they see", async (context) => {
    const [author, reader, other] = await hooked.signUpAll('author', 'reader', 'other');
    const [post, marker] = [await author.post('a'), await other.post('b')];
    await hooked.drain();
    const [quiet, marked] = await Promise.all(
      [post, marker].map((it) => listen(context, 'SSE', reader, postChanged([it]))),
    );
    const queries = watchQueries(context);
    await reader.act('mute', author);
    await other.act('block', reader);
    await until(() => marked.results.length > 0);
    context.expect([queries.count, quiet.results]).toEqual([1, []]);
  });

  test('a block that only one of them has seen is followed by the post', async (context) => {
    const [author, reader] = await hooked.signUpAll('author', 'reader');
    const post = await author.post('a');
    await hooked.drain();
    const stream = await listen(context, 'SSE', reader, postChanged([post], 'text myReactions'));
    watchQueries(context, () => author.act('block', reader).then(() => () => author.act('unblock', reader)));
    await author.updatePost(post, { text: 'b' });
    await context.expect.poll(() => postsIn(stream)).toEqual([null, { text: 'b', myReactions: [] }]);
  });
});

describe.concurrent('relationshipChanged', () => {
  test("the caller's own choices are sent, and a block looks like a removal", async (context) => {
    const [me, ...others] = await app.signUpAll('me', 'remover', 'blocker', 'muted', 'friend');
    const [remover, blocker, muted, friend] = others;
    await inTurn(app, () => Promise.all([me.follow(remover), me.follow(blocker), friend.follow(me)]));
    const stream = await listen(context, 'SSE', me, RELATIONSHIPS);
    await Promise.all([
      remover.act('removeFollower', me),
      blocker.act('block', me),
      me.act('mute', muted),
      me.setCloseFriend(friend),
    ]);
    await passRounds(context);
    // On Citus these notices also wait until the worker nodes are known to have committed.
    await context.expect
      .poll(() => byId(stream, 'relationship'))
      .toEqual({
        [remover.id]: NONE,
        [blocker.id]: NONE,
        [muted.id]: { ...NONE, muting: true },
        [friend.id]: { ...NONE, followedBy: true, closeFriend: true },
      });
  });

  test("another's mute, close friendship, or block with nothing to remove sends nothing", async (context) => {
    const [me, followed, stranger, follower] = await app.signUpAll('me', 'followed', 'stranger', 'follower');
    await inTurn(app, () => Promise.all([me.follow(followed), follower.follow(me)]));
    // A journal read that is under way could still tell a new listener of those follows.
    await passRounds(context);
    const stream = await listen(context, 'SSE', me, RELATIONSHIPS);
    await Promise.all([followed.act('mute', me), followed.setCloseFriend(me)]);
    await Promise.all([stranger.act('block', me), follower.act('block', me)]);
    await passRounds(context);
    context.expect(stream).toMatchObject({ results: [], ended: false });
  });
});

describe.concurrent('inboxChanged', () => {
  const reply = (s) => s.actor.reply(s.post, 'a word').then((post) => (s.reply = post));

  /** Each scene has a listener whose inbox has one unread item. */
  const scenesOf = (own, context, causes) =>
    Promise.all(
      Object.entries(causes).map(async ([cause, [change, notify = reply]]) => {
        const [owner, actor] = await own.signUpAll('owner', 'actor');
        const s = { cause, change, owner, actor, staff: own.staff, post: await owner.post('hello') };
        await inTurn(own, () => notify(s));
        return Object.assign(s, { stream: await listen(context, 'SSE', owner, COUNTS) });
      }),
    );

  async function expectCounts(context, scenes, counts) {
    await Promise.all(scenes.map((s) => s.change(s)));
    await context.expect
      .poll(() => scenes.map((s) => [s.cause, countsIn(s.stream)]))
      .toEqual(scenes.map((s) => [s.cause, counts]));
  }

  test.for([
    ['', app],
    [' with no memory', forgetful],
  ])('the count falls by every cause%s', async ([, own], context) => {
    const scenes = await scenesOf(own, context, {
      deleted: [(s) => s.actor.deletePost(s.reply)],
      suspended: [(s) => s.staff.suspend(s.actor)],
      muted: [(s) => s.owner.act('mute', s.actor)],
      blocked: [(s) => s.actor.act('block', s.owner)],
      'muted word': [(s) => s.owner.muteWord('word')],
      'turned off': [(s) => setInbox(s.owner, { type: 'REPLIED', from: 'NOBODY' })],
      'muted thread': [(s) => setThreadMuted(s.owner, s.post)],
      unfollowed: [(s) => s.actor.act('unfollow', s.owner), (s) => s.actor.follow(s.owner)],
      'request withdrawn': [
        (s) => s.actor.act('unfollow', s.owner),
        (s) => s.owner.update({ isPrivate: true }).then(() => s.actor.follow(s.owner)),
      ],
      'request to join withdrawn': [
        (s) => s.actor.leave(s.space),
        async (s) => s.actor.join((s.space = await s.owner.makeSpace('club', { isListed: true }))),
      ],
    });
    await expectCounts(context, scenes, [0]);
  });

  test('a count that changes and comes back is sent again, since a screen may have seen the other', async (context) => {
    const scenes = await scenesOf(app, context, {
      'liked and back': [
        (s) =>
          inTurn(
            app,
            () => s.actor.mark('react', s.post),
            () => s.actor.mark('unreact', s.post),
          ),
      ],
      'read and new': [(s) => markRead(s.owner).then(() => reply(s))],
    });
    await Promise.all(scenes.map((s) => s.change(s)));
    await context.expect.poll(() => scenes.map((s) => countsIn(s.stream).at(-1))).toEqual([1, 1]);
  });

  test.for([
    [
      'an account',
      (s, end) => s.owner.ask(`mutation { mute(userId: "${s.actor.id}", until: "${end}") { me { id } } }`),
    ],
    ['a word', (s, end) => s.owner.muteWord('word', end)],
  ])('the count rises when the mute of %s runs out', async ([, mute], context) => {
    const [s] = await scenesOf(app, context, { muted: [] });
    // On a slow machine, a short mute can end before any round has seen it.
    for (let ms = 2500; s.stream.results.length === 0; ms *= 2) {
      const end = new Date(Date.now() + ms);
      await mute(s, end.toISOString());
      await until(() => s.stream.results.length > 0 || new Date() > end);
    }
    await context.expect.poll(() => countsIn(s.stream).slice(0, 2)).toEqual([0, 1]);
  });

  test("the count rises with the app's own item", async (context) => {
    const notify = ({ owner }) =>
      app.staff.ask(
        `mutation { notify(input: { subjects: ["${owner.subject}"], kind: "sale", clientId: "1" }) { accepted } }`,
      );
    await expectCounts(context, await scenesOf(app, context, { notified: [notify] }), [2]);
  });

  test('the count rises when items that the process remembers as hidden come back', async (context) => {
    const [owner, actor] = await app.signUpAll('owner', 'actor');
    await inTurn(app, () => actor.postMany(`@${owner.handle}`, 30));
    await app.staff.suspend(actor);
    await until(async () => (await owner.ask('{ unreadInboxCount }')).unreadInboxCount === 0);
    const stream = await listen(context, 'SSE', owner, COUNTS);
    await app.staff.suspend(actor, false);
    await context.expect.poll(() => countsIn(stream)).toEqual([30]);
  });

  test("a hidden actor's like sends nothing", async (context) => {
    const [owner, muted, first] = await app.signUpAll('owner', 'muted', 'first');
    const [quiet, liked] = await Promise.all([owner.post('a'), owner.post('b'), owner.act('mute', muted)]);
    await inTurn(app, () => first.mark('react', liked));
    const stream = await listen(context, 'SSE', owner, COUNTS);
    await Promise.all([muted.mark('react', quiet), muted.mark('react', liked)]);
    await passRounds(context);
    context.expect(stream).toMatchObject({ results: [], ended: false });
  });
});

test("a heavy caller's notices run one at a time, and keep no other caller's waiting", async () => {
  const [shares, queue, begun] = [new Shares(10), newQueue(), []];
  const heavy = Array.from({ length: 10 }, (_, at) => shares.of(`heavy ${at}`));
  for (const share of heavy) share.charge(10_000);
  for (const share of [...heavy, ...heavy, ...heavy, ...heavy])
    void queue({ share }, () => new Promise(() => void begun.push(share)));
  await until(() => begun.length >= heavy.length);
  expect(begun).toHaveLength(heavy.length);
  expect(await queue({ share: shares.of('light') }, async () => 'sent')).toBe('sent');
});

test('a change of anything, as by an import, is a gap for relationshipChanged, and the others read again', async (context) => {
  const author = await app.signUp('author');
  const post = await author.post('a');
  const streams = [RELATIONSHIPS, postChanged([post])].map((query) =>
    listen(context, 'WebSocket', author, query),
  );
  const [relationships, posts] = await Promise.all(streams);
  await app.sql(`UPDATE posts SET text = 'b' WHERE author_id = $1`, author.rowId);
  await context.expect
    .poll(() => [relationships.ended.code, postsIn(posts)])
    .toEqual([1013, [{ text: 'b' }]]);
});

test('each has a gauge, which falls when its listener goes', async (context) => {
  const me = await app.signUp('me');
  const listeners = () => context.expect.poll(() => app.metric('fanline_change_listeners'));
  await listeners().toBe(0);
  const queries = [postChanged([{ id: 'p1_1' }]), RELATIONSHIPS, COUNTS];
  const streams = await Promise.all(queries.map((query) => listen(context, 'WebSocket', me, query)));
  context.expect((await app.scrape()).match(/^fanline_change_listeners.* 1$/gm)).toHaveLength(3);
  for (const stream of streams) stream.close();
  await listeners().toBe(0);
});

test('each is refused until the upgrade is finished', async (context) => {
  const me = await app.signUp('me');
  await app.sql('DELETE FROM finished_upgrades WHERE release = 3');
  const gateway = await launchHere(SERVING_ROLES, app.settings);
  context.onTestFinished(() => gateway.stop());
  for (const query of [postChanged([{ id: 'p1_1' }]), RELATIONSHIPS, COUNTS]) {
    const stream = await listen(
      context,
      'SSE',
      { url: `${gateway.url}/graphql`, headers: me.headers },
      query,
    );
    await context.expect.poll(() => stream.results[0]?.errors[0].message).toMatch('migrate --finish');
  }
});
