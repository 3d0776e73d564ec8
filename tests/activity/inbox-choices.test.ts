import { expect, test } from 'vitest';
import {
  eventsOf,
  headOf,
  inboxOf,
  inTurn,
  itemsOf,
  markRead,
  notify,
  setInbox,
  setThreadMuted,
  settingsOf,
  unreadOf,
} from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { outcomeOf } from '../support/spaces.ts';
import { faultsIn, load } from '../transfer/files.ts';

const app = useApp();

const typesOf = async (client) =>
  (await app.drain().then(() => itemsOf(client))).map(({ type }) => type).toSorted();
const changed = (settings) => settings.filter(({ from, push }) => from !== 'EVERYONE' || !push);
const addedBy = async (work) => (await eventsOf(app, work)).filter(({ type }) => type === 'inbox.added');

test('a setting changes only what is given, and a kind is listed while it differs from the default', async () => {
  const me = await app.signUp();
  expect(await settingsOf(me)).toContainEqual({ type: 'REACTED', kind: null, from: 'EVERYONE', push: true });
  await setInbox(me, { type: 'REACTED', from: 'FOLLOWED' }, { type: 'APP', kind: 'gift', push: false });
  expect(changed(await setInbox(me, { type: 'REACTED', push: false }))).toEqual([
    { type: 'REACTED', kind: null, from: 'FOLLOWED', push: false },
    { type: 'APP', kind: 'gift', from: 'EVERYONE', push: false },
  ]);
  const after = await setInbox(me, { type: 'APP', kind: 'gift', push: true });
  expect(after.filter(({ type }) => type === 'APP')).toEqual([]);
});

test.each([
  [{ type: 'MODERATED', from: 'NOBODY' }, 'MODERATED cannot be turned off'],
  [{ type: 'MODERATED', push: false }, 'MODERATED cannot be turned off'],
  [{ type: 'APP', push: false }, 'kind must be given for the type APP'],
  [{ type: 'REACTED', kind: 'like' }, 'kind must be given for the type APP, and for no other'],
  [{ type: 'APP', kind: 'A gift' }, 'kind must be 1 to 32'],
])('the setting %j is refused, with those beside it', async (setting, message) => {
  const me = await app.signUp();
  await expect(setInbox(me, { type: 'FOLLOWED', push: false }, setting)).rejects.toThrow(message);
  expect(changed(await settingsOf(me))).toEqual([]);
});

test('an account has settings for up to 100 kinds', async () => {
  const me = await app.signUp();
  const off = (kind) => ({ type: 'APP', kind, push: false });
  await setInbox(me, ...Array.from({ length: 100 }, (_, n) => off(`k${n}`)));
  expect(await outcomeOf(setInbox(me, off('more')))).toBe('LIMIT_EXCEEDED');
});

test('a type that is off leaves the list and the count, notifies nobody, and comes back whole', async () => {
  const [me, fan, late] = await app.signUpAll('me', 'fan', 'late');
  const post = await me.post('hello');
  await inTurn(
    app,
    () => fan.follow(me),
    () => fan.mark('react', post),
  );
  await setInbox(me, { type: 'REACTED', from: 'NOBODY' });
  expect([await typesOf(me), await unreadOf(me)]).toEqual([['FOLLOWED'], 1]);
  expect(await addedBy(() => late.mark('react', post))).toEqual([]);
  await setInbox(me, { type: 'REACTED', from: 'EVERYONE' });
  expect(await itemsOf(me)).toMatchObject([{ type: 'REACTED', actorCount: 2, isUnread: true }, {}]);
});

test('FOLLOWED lists the accounts that are followed now, and an item with no actor', async () => {
  const [me, friend, stranger] = await app.signUpAll('me', 'friend', 'stranger');
  const post = await me.post('hello');
  await me.follow(friend);
  await setInbox(
    me,
    ...[{ type: 'REACTED' }, { type: 'REPLIED' }, { type: 'APP', kind: 'gift' }].map((it) => ({
      ...it,
      from: 'FOLLOWED',
    })),
  );
  await inTurn(
    app,
    () => friend.mark('react', post),
    () => stranger.mark('react', post),
    () => stranger.reply(post, 'hi'),
    () => notify(app.staff, [me], { actor: stranger }),
    () => notify(app.staff, [me]),
    () => notify(app.staff, [me], { actor: stranger, kind: 'other' }),
  );
  expect(await inboxOf(me)).toEqual([
    `APP by ${stranger.handle}`,
    'APP by ',
    `REACTED by ${friend.handle}: hello`,
  ]);
  expect(await unreadOf(me)).toBe(3);
  await me.follow(stranger);
  expect(await typesOf(me)).toEqual(['APP', 'APP', 'APP', 'REACTED', 'REPLIED']);
});

test('FOLLOWED finds a friend under any number of strangers, and counts none of those', async () => {
  const [me, friend] = await app.signUpAll('me', 'friend');
  const post = await me.post('viral');
  await me.follow(friend);
  await inTurn(
    app,
    () => friend.mark('react', post),
    () => friend.follow(me),
    () => notify(app.staff, [me], { actor: friend, groupKey: 'gifts' }),
  );
  const now = new Date().toISOString();
  const strangers = Array.from({ length: 600 }, (_, n) => `${me.subject}-fan-${n}`);
  const file = (header, target) =>
    [header, ...strangers.map((name) => `${name},${target},${now}`)].join('\n');
  await load(app, 'reactions', file('user,post,created_at', post.id));
  await load(app, 'follows', file('follower,followee,created_at', me.subject));
  for (const subject of strangers.slice(0, 15))
    await notify(app.staff, [me], { actor: { subject }, groupKey: 'gifts' });
  await app.drain();
  expect((await itemsOf(me)).map(({ actorCount }) => actorCount)).toEqual([16, 601, 601]);
  const types = [{ type: 'APP', kind: 'gift' }, { type: 'FOLLOWED' }, { type: 'REACTED' }];
  await setInbox(me, ...types.map((it) => ({ ...it, from: 'FOLLOWED' })));
  const ofFriend = { actors: [{ handle: friend.handle }], actorCount: 1, isUnread: true };
  expect([await itemsOf(me), await unreadOf(me)]).toMatchObject([[ofFriend, ofFriend, ofFriend], 3]);
});

test('a remembered stretch of hidden items comes back when its setting or its mute is undone', async () => {
  const [me, other] = await app.signUpAll('me', 'other');
  const root = await me.post('root');
  for (let n = 0; n < 30; n++) await other.reply(root, `reply ${n}`);
  await app.drain();
  for (const choose of [
    (isOff) => setThreadMuted(me, root, isOff),
    (isOff) => setInbox(me, { type: 'REPLIED', from: isOff ? 'NOBODY' : 'EVERYONE' }),
  ]) {
    await choose(true);
    expect([await unreadOf(me), await unreadOf(me)]).toEqual([0, 0]);
    await choose(false);
    expect(await unreadOf(me)).toBe(30);
  }
});

test('unreadInboxCount counts the types that it is given', async () => {
  const [me, fan] = await app.signUpAll('me', 'fan');
  const post = await me.post('hello');
  await inTurn(
    app,
    () => fan.follow(me),
    () => fan.reply(post, 'one'),
    () => fan.reply(post, 'two'),
  );
  const counts =
    '{ all: unreadInboxCount replies: unreadInboxCount(types: [REPLIED, QUOTED]) none: unreadInboxCount(types: []) }';
  expect(await me.ask(counts)).toEqual({ all: 3, replies: 2, none: 0 });
  await markRead(me);
  expect(await me.ask(counts)).toEqual({ all: 0, replies: 0, none: 0 });
});

test("muting any post of a thread silences all of it, quotes too, but not moderators' decisions or other threads", async () => {
  const [me, other] = await app.signUpAll('me', 'other');
  const [root, apart] = [await me.post('root'), await me.post('apart')];
  const reply = await other.reply(root, 'reply');
  await other.reply(reply, `deeper, @${me.handle}`);
  await other.mark('react', root);
  await other.post('quote', { quoteId: root.id });
  await other.post(`see this, @${me.handle}`, { quoteId: reply.id });
  await other.mark('repost', apart);
  await app.staff.decide(root, 'LABEL', { labels: ['rude'] });
  const all = await typesOf(me);
  expect(all).toEqual(['MENTIONED', 'MENTIONED', 'MODERATED', 'QUOTED', 'REACTED', 'REPLIED', 'REPOSTED']);

  expect(await setThreadMuted(me, reply)).toEqual({ isThreadMuted: true });
  expect([await typesOf(me), await unreadOf(me)]).toEqual([['MODERATED', 'REPOSTED'], 2]);
  expect(await addedBy(() => other.mark('repost', root).then(() => other.mark('undoRepost', root)))).toEqual(
    [],
  );
  const seen = [
    [me, root],
    [me, apart],
    [other, root],
    [app.signedOut, root],
  ];
  expect(await Promise.all(seen.map(([who, post]) => who.viewPost(post, 'isThreadMuted')))).toEqual(
    [true, false, false, false].map((isThreadMuted) => ({ isThreadMuted })),
  );

  await setThreadMuted(me, root, false);
  expect(await typesOf(me)).toEqual(all);
});

test('a thread is muted only through a post that the caller sees, and unmuted through any', async () => {
  const [me, other] = await app.signUpAll('me', 'other');
  const root = await me.post('root');
  const reply = await other.reply(root, 'reply');
  await setThreadMuted(me, reply);
  await other.deletePost(reply);
  expect(await outcomeOf(setThreadMuted(me, reply))).toBe('NOT_FOUND');
  expect(await setThreadMuted(me, reply, false)).toBeNull();
  expect(await me.viewPost(root, 'isThreadMuted')).toEqual({ isThreadMuted: false });
});

test('a file of settings or muted threads applies as the mutations do', async () => {
  const [me, other] = await app.signUpAll('me', 'other');
  const root = await me.post('root');
  const reply = await other.reply(root, 'reply');
  await other.follow(me);
  await load(app, 'muted_threads', `user,post\n${me.subject},${reply.id}`);
  await load(app, 'inbox_settings', `user,type,from\n${me.subject},followed,nobody`);
  expect(await typesOf(me)).toEqual([]);
  await load(app, 'inbox_settings', `user,type,push\n${me.subject},FOLLOWED,false`, {
    sync: true,
    force: true,
  });
  expect(changed(await settingsOf(me))).toMatchObject([{ from: 'NOBODY', push: false }]);
  const rows = ['MODERATED,,NOBODY', 'APP,,NOBODY', 'LIKED,,NOBODY', 'REPLIED,,NOBODY', 'REPLIED,,FOLLOWED'];
  expect(
    await faultsIn(
      app,
      'inbox_settings',
      ['user,type,kind,from', ...rows.map((row) => `${me.subject},${row}`)].join('\n'),
    ),
  ).toEqual(
    ['cannot be turned off', 'kind must be given', 'type must be one of', 'another setting'].map((it) =>
      expect.stringContaining(it),
    ),
  );
});

test('a bell gives its item for a mention that is turned off', async () => {
  const [fan, author] = await app.signUpAll('fan', 'author');
  await fan.follow(author);
  await fan.updateFollow(author, { notifiesOfPosts: true });
  await setInbox(fan, { type: 'MENTIONED', from: 'NOBODY' });
  await author.post(`hello @${fan.handle}`);
  expect(await typesOf(fan)).toEqual(['POSTED']);
});

test('a head cursor does not tell whether hidden actions have come', async () => {
  const me = await app.signUp();
  const heads = [await headOf(me), await headOf(me)];
  expect(heads[0]).not.toBe(heads[1]);
  expect(Buffer.from(heads[0], 'base64url').toString()).not.toContain(String(me.rowId));
});
