import { defineExpiry } from '@fanline/platform';
import { expect, test } from 'vitest';
import { TABLES } from '../../cli/src/features.ts';
import {
  eventsOf,
  headOf,
  inboxOf,
  inTurn,
  ITEM,
  itemsOf,
  itemText,
  markRead,
  unreadOf,
} from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { IS_LONG } from '../support/long.ts';
import { open, STREAMS } from '../support/streams.ts';
import { load } from '../transfer/files.ts';

const app = useApp({ REACTION_KINDS: 'like,wow' });

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000);
const notificationsOf = async (work) =>
  (await eventsOf(app, work)).filter(({ type }) => type === 'inbox.added');

test('each kind of action makes its item, latest activity first, and a group takes in further actors', async () => {
  const [me, a, b] = await app.signUpAll('me', 'a', 'b');
  const shy = await app.signUp('shy', { isPrivate: true });
  const post = await me.post('mine');
  await inTurn(
    app,
    () => a.mark('react', post),
    () => a.follow(me),
    () => a.mark('repost', post),
    () => a.reply(post, 'answer'),
    () => a.post('look', { quoteId: post.id }),
    () => a.post(`hi @${me.handle}`),
    () => me.follow(shy).then(() => shy.act('acceptFollowRequest', me)),
    () => b.mark('react', post, { kind: 'wow' }),
    () => b.mark('react', post),
  );
  expect(await inboxOf(me)).toEqual([
    `REACTED by ${b.handle} ${a.handle}: mine`,
    `REQUEST_ACCEPTED by ${shy.handle}`,
    `MENTIONED by ${a.handle}: hi @${me.handle}`,
    `QUOTED by ${a.handle}: look`,
    `REPLIED by ${a.handle}: answer`,
    `REPOSTED by ${a.handle}: mine`,
    `FOLLOWED by ${a.handle}`,
  ]);
  expect(await itemsOf(me, 'types: [FOLLOWED, REACTED]')).toMatchObject([
    { actorCount: 2 },
    { actorCount: 1 },
  ]);
  expect(await unreadOf(me)).toBe(7);
});

test("one's own actions and backdated posts make no item", async () => {
  const [me, other] = await app.signUpAll('me', 'other');
  const post = await me.post(`me, @${me.handle}`);
  await Promise.all([
    me.mark('react', post),
    me.mark('repost', post),
    me.reply(post, 'more', { quoteId: post.id }),
  ]);
  await app.backendFor(other).reply(post, `@${me.handle}`, { createdAt: new Date() });
  await app.drain();
  expect([await inboxOf(me), await unreadOf(me)]).toEqual([[], 0]);
});

test('a post gives a person one item, however it names them and however often it is edited', async () => {
  const [me, later, author] = await app.signUpAll('me', 'later', 'author');
  const mine = await me.post('mine');
  const notifications = await notificationsOf(async () => {
    const post = await author.reply(mine, `@${me.handle}`, { quoteId: mine.id });
    for (const text of [`@${later.handle}`, 'nobody', `@${later.handle} @${me.handle}`])
      await inTurn(app, () => author.updatePost(post, { text }));
  });
  expect(notifications.map(({ userId, detail }) => [userId, detail])).toEqual([
    [me.id, 'REPLIED'],
    [later.id, 'MENTIONED'],
  ]);
  expect([await itemsOf(me), await itemsOf(later)]).toMatchObject([
    [{ type: 'REPLIED' }],
    [{ type: 'MENTIONED' }],
  ]);
});

test.each([
  ['accepted', (shy, fan) => shy.act('acceptFollowRequest', fan), ['FOLLOWED']],
  ['accepted by going public', (shy) => shy.update({ isPrivate: false }), ['FOLLOWED']],
  ['declined', (shy, fan) => shy.act('removeFollower', fan), []],
  ['withdrawn', (shy, fan) => fan.act('unfollow', shy), []],
])('a request that is %s leaves the inbox, with nothing unread', async (_how, settle, types) => {
  const [shy, fan] = [await app.signUp('shy', { isPrivate: true }), await app.signUp('fan')];
  await inTurn(app, () => fan.follow(shy));
  expect([await inboxOf(shy), await unreadOf(shy)]).toEqual([[`FOLLOW_REQUESTED by ${fan.handle}`], 1]);
  await inTurn(app, () => settle(shy, fan));
  expect([(await itemsOf(shy)).map(({ type }) => type), await unreadOf(shy)]).toEqual([types, 0]);
});

test.each([
  ['a mute', (s) => s.me.act('mute', s.actor)],
  ['a block', (s) => s.me.act('block', s.actor)],
  ['being blocked', (s) => s.actor.act('block', s.me)],
  ['a suspension', (s) => app.staff.suspend(s.actor)],
  ['a deleted account', (s) => s.actor.deleteAccount()],
  [
    'undoing and deleting',
    (s) =>
      Promise.all([s.actor.act('unfollow', s.me), s.me.deletePost(s.mine), s.actor.deletePost(s.theirs)]),
  ],
  [
    'undoing and editing',
    (s) =>
      Promise.all([
        s.me.act('removeFollower', s.actor),
        ...['unreact', 'undoRepost'].map((undo) => s.actor.mark(undo, s.mine)),
        s.actor.updatePost(s.theirs, { text: 'nobody' }),
      ]),
  ],
])('%s empties the list and the count at once, with no worker', async (_name, revoke) => {
  const [me, actor] = await app.signUpAll('me', 'actor');
  const [mine, theirs] = [await me.post('mine'), await actor.post(`@${me.handle}`)];
  await Promise.all([actor.follow(me), actor.mark('react', mine), actor.mark('repost', mine)]);
  await app.pauseWorkers();
  expect(await unreadOf(me)).toBe(4);
  await revoke({ me, actor, mine, theirs });
  expect([await inboxOf(me), await unreadOf(me)]).toEqual([[], 0]);
});

test.each([
  ['following', (s) => s.actor.follow(s.me), (s) => s.actor.act('unfollow', s.me)],
  ['liking', (s) => s.actor.mark('react', s.post), (s) => s.actor.mark('unreact', s.post)],
  ['reposting', (s) => s.actor.mark('repost', s.post), (s) => s.actor.mark('undoRepost', s.post)],
])('%s and undoing it ten times notifies once', async (_name, act, undo) => {
  const [me, actor] = await app.signUpAll('me', 'actor');
  const s = { me, actor, post: await me.post('mine') };
  const notifications = await notificationsOf(async () => {
    await inTurn(app, () => act(s));
    await markRead(me);
    for (let turn = 0; turn < 10; turn++)
      await inTurn(
        app,
        () => undo(s),
        () => act(s),
      );
  });
  expect(notifications).toHaveLength(1);
  expect(await itemsOf(me)).toMatchObject([{ actorCount: 1, isUnread: false }]);
  await inTurn(app, () => undo(s));
  expect(await inboxOf(me)).toEqual([]);
});

test('a like that is undone before the workers come to it can notify later', async () => {
  const [me, actor] = await app.signUpAll('me', 'actor');
  const post = await me.post('mine');
  await app.pauseWorkers();
  await actor.mark('react', post).then(() => actor.mark('unreact', post));
  await inTurn(app, () => app.startWorkers());
  expect(await notificationsOf(() => actor.mark('react', post))).toHaveLength(1);
});

test('a muted actor neither notifies nor moves a group, and is in it once unmuted', async () => {
  const [me, friend, muted] = await app.signUpAll('me', 'friend', 'muted');
  await inTurn(
    app,
    () => friend.follow(me),
    () => me.act('mute', muted),
    () => markRead(me),
  );
  const before = await itemsOf(me);
  expect(await notificationsOf(() => muted.follow(me))).toEqual([]);
  expect(await itemsOf(me)).toEqual(before);
  await me.act('unmute', muted);
  expect(await itemsOf(me)).toMatchObject([{ actorCount: 2, isUnread: false }]);
});

test("a large group is one row with the day's exact count, which imports, undoing, erasure and the audit keep", async () => {
  const [me, fan, leaver] = await app.signUpAll('me', 'fan', 'leaver');
  const post = await me.post('viral');
  const rows = (count, time) =>
    Array.from({ length: count }, (_, n) => `crowd${count}x${n},${post.id},${time}`);
  await load(
    app,
    'reactions',
    ['user,post,created_at', ...rows(700, ''), ...rows(30, '2020-01-01')].join('\n'),
  );
  await app.drain();
  expect(await inboxOf(me)).toEqual([]);
  const counts = async () => (await itemsOf(me)).map(({ actors, actorCount }) => [actors.length, actorCount]);
  await inTurn(
    app,
    () => fan.mark('react', post),
    () => leaver.mark('react', post),
  );
  expect(await counts()).toEqual([[10, 702]]);
  await inTurn(
    app,
    () => fan.mark('unreact', post),
    () => leaver.deleteAccount(),
  );
  expect(await counts()).toEqual([[10, 700]]);
  expect(await app.sql('SELECT FROM inbox_items WHERE user_id = $1', me.rowId)).toHaveLength(1);

  await app.sql('DELETE FROM marker_days WHERE author_id = $1', me.rowId);
  expect((await app.cli(['audit', '--repair'])).stdout).toMatch(
    /^inbox-count .* off by -700\n.*Differences: 1,/,
  );
  expect(await counts()).toEqual([[10, 700]]);

  await app.sql(`UPDATE users SET suspended = true WHERE subject LIKE 'crowd%'`);
  expect([await inboxOf(me), await unreadOf(me)]).toEqual([[], 0]);
});

test.runIf(IS_LONG)(
  'hundreds of groups with a hidden actor take nothing from the count or the list beside it',
  async () => {
    const [me, friend, pest] = await app.signUpAll('me', 'friend', 'pest');
    await inTurn(app, () => friend.follow(me));
    for (let round = 0; round < 26; round++)
      await Promise.all(Array.from({ length: 20 }, async () => pest.mark('react', await me.post('a'))));
    await app.drain().then(() => me.act('block', pest));
    expect(await me.ask('{ unreadInboxCount inbox { edges { node { type } } } }')).toEqual({
      unreadInboxCount: 1,
      inbox: { edges: [{ node: { type: 'FOLLOWED' } }] },
    });
  },
);

test('a group has the actors of its own day, and an item goes after INBOX_DAYS', async () => {
  const [me, early, late] = await app.signUpAll('me', 'early', 'late');
  await app.pauseWorkers();
  await early.follow(me);
  await app.sql('UPDATE relationships SET since = $2 WHERE user_id = $1', early.rowId, daysAgo(1));
  await app.sql(`UPDATE outbox SET payload = payload || $1`, { sinceMs: daysAgo(1).getTime() });
  await inTurn(app, () => late.follow(me).then(() => app.startWorkers()));
  expect(await inboxOf(me)).toEqual([`FOLLOWED by ${late.handle}`, `FOLLOWED by ${early.handle}`]);

  const age = 'UPDATE inbox_items SET updated_at = $2 WHERE user_id = $1 AND updated_at < $3';
  await app.sql(age, me.rowId, daysAgo(90.5), daysAgo(0.5));

  expect([await inboxOf(me), await unreadOf(me)]).toEqual([[`FOLLOWED by ${late.handle}`], 1]);
  await app.sql(`UPDATE inbox_rings SET kept_until = '2020-01-01' WHERE user_id = $1`, me.rowId);
  await app.sql('INSERT INTO follower_days (user_id, day, slot, count) VALUES ($1, 5, 0, 1)', me.rowId);
  await defineExpiry(TABLES).step(app.platform);
  const left = ['inbox_items', 'inbox_rings', 'follower_days'].map((table) =>
    app.sql(`SELECT FROM ${table} WHERE user_id = $1`, me.rowId),
  );
  expect((await Promise.all(left)).map(({ length }) => length)).toEqual([1, 0, 2]);
});

test("an inbox is its owner's alone, and bad arguments are named", async () => {
  const [me, other] = await app.signUpAll('me', 'other');
  await inTurn(app, () => other.follow(me));
  const [{ id }] = await itemsOf(me);
  const edge = (client, itemId) =>
    client.ask('query ($itemId: ID!) { inboxEdge(id: $itemId) { node { id } } }', { itemId });
  expect(await edge(me, id)).toEqual({ inboxEdge: { node: { id } } });
  for (const [client, itemId] of [
    [other, id],
    [me, `${id}\0`],
    [me, ''],
  ])
    expect(await edge(client, itemId)).toEqual({ inboxEdge: null });
  await expect(unreadOf(app.signedOut)).rejects.toMatchObject({ code: 'UNAUTHENTICATED' });
  for (const [field, query] of [
    ['after', `{ inbox(after: "${await headOf(me)}") { headCursor } }`],
    ['first', '{ inbox { edges { node { actors(first: 11) { id } } } } }'],
  ])
    await expect(me.ask(query)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field });
});

test.each(STREAMS)(
  'over %s, a notification is a notice, and a mention in a hidden post is nothing at all',
  async (transport) => {
    const [me, author] = await app.signUpAll('me', 'author');
    await expect.poll(() => app.metric('fanline_inbox_listeners')).toBe(0);
    const query = `subscription ($n: Int) { ...Added } fragment Added on Subscription {
    added: inboxItemAdded { node { ${ITEM} first: actors(first: $n) { followingCount } } } }`;
    const stream = open(transport, me, query, { n: 1 });
    await expect.poll(() => app.metric('fanline_inbox_listeners')).toBe(1);

    expect(
      await notificationsOf(() => author.post(`secret @${me.handle}`, { audience: 'FOLLOWERS' })),
    ).toEqual([]);
    expect([await inboxOf(me), await unreadOf(me)]).toEqual([[], 0]);
    await author.follow(me);
    await expect
      .poll(() => stream.results.map(({ data }) => itemText(data.added.node)))
      .toEqual([`FOLLOWED by ${author.handle}`]);
    expect(stream.results[0].data.added.node).toMatchObject({
      isUnread: true,
      first: [{ followingCount: 1 }],
    });
  },
);
