// A process remembers the stretches of an inbox in which many items are hidden.
import { expect, onTestFinished, test, vi } from 'vitest';
import { headOf, inTurn, itemsOf, markRead, putIntoOutbox, unreadOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { OPEN_CLUB } from '../support/spaces.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';
import { load } from '../transfer/files.ts';

const app = useApp({}, { split: false });

const MANY = 30;
const MINUTE_MS = 60_000;

const many = (make) => Promise.all(Array.from({ length: MANY }, (_, n) => make(n)));
const inAMinute = () => new Date(Date.now() + MINUTE_MS);

function letAMinutePass() {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + MINUTE_MS + 1, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

/** The unread count, and the length of a page that has room for all. */
async function sizesOf(me) {
  const { inbox } = await me.ask('{ inbox(first: 99) { edges { cursor } } }');
  return [await unreadOf(me), inbox.edges.length];
}

/** After one read, a further one gets a row for the inbox, one for its owner's choices, and few others. */
async function expectCheaply(me, sizes, mostRows = 8) {
  expect(await sizesOf(me)).toEqual(sizes);
  const statements = await statementsOf(async () => expect(await sizesOf(me)).toEqual(sizes));
  if (!CAN_COUNT_STATEMENTS) return;
  expect(statements.filter(({ text }) => text.includes('FROM inbox_items'))).toEqual([]);
  expect(statements.reduce((sum, { rows }) => sum + rows, 0)).toBeLessThanOrEqual(mostRows);
}

const mentions = (s) => many(() => s.actor.post(`spam @${s.me.handle}`));

async function mentionsInThread(s) {
  s.root = await s.third.post('root');
  await many(() => s.actor.reply(s.root, `@${s.me.handle}`));
}

async function mentionsThatQuote(s) {
  s.quoted = await s.third.post('spam');
  await many(() => s.actor.post(`@${s.me.handle}`, { quoteId: s.quoted.id }));
}

const muteUntil = (s, until) =>
  s.me.ask('mutation ($id: ID!, $until: DateTime) { mute(userId: $id, until: $until) { me { id } } }', {
    id: s.actor.id,
    until,
  });
const goPrivate = (s) => s.actor.update({ isPrivate: true });

async function mentionsForCloseFriends(s) {
  await s.me.follow(s.actor);
  await s.actor.setCloseFriend(s.me);
  await many(() => s.actor.post(`@${s.me.handle}`, { audience: 'CLOSE_FRIENDS' }));
}

async function mentionsInClub(s) {
  s.space = await s.actor.makeSpace('A club', OPEN_CLUB);
  await s.me.join(s.space);
  await many(() => s.actor.postIn(s.space, `@${s.me.handle}`));
}

async function requestsToJoin(s) {
  s.space = await s.actor.makeSpace('A club');
  await setRole(s, 'MODERATOR');
  s.askers = await many(() => app.signUp('asker'));
  await many((n) => s.askers[n].join(s.space));
}

const setRole = (s, role) => app.staff.setMembership(s.space, s.me, { state: 'MEMBER', role });

async function askAgain(s) {
  await many((n) => s.askers[n].join(s.space));
  await inTurn(app, () => app.startWorkers());
}

async function invitations(s) {
  s.spaces = await many(() => s.actor.makeSpace('A club'));
  await setEach(s, 'INVITED');
}

const setEach = (s, state) => many((n) => s.actor.setMembership(s.spaces[n], s.me, { state }));

test.each([
  ['an unmute', mentions, (s) => s.me.act('mute', s.actor), (s) => s.me.act('unmute', s.actor)],
  ['the end of a mute', mentions, (s) => muteUntil(s, inAMinute()), letAMinutePass],
  ['an unblock', mentions, (s) => s.me.act('block', s.actor), (s) => s.me.act('unblock', s.actor)],
  ['being unblocked', mentions, (s) => s.actor.act('block', s.me), (s) => s.actor.act('unblock', s.me)],
  ['an unmuted word', mentions, (s) => s.me.muteWord('spam'), (s) => s.me.muteWord('spam', false)],
  ['the end of a muted word', mentions, (s) => s.me.muteWord('spam', inAMinute()), letAMinutePass],
  [
    'a lifted suspension',
    mentions,
    (s) => app.staff.suspend(s.actor),
    (s) => app.staff.suspend(s.actor, false),
  ],
  ['going public', mentions, goPrivate, (s) => s.actor.update({ isPrivate: false })],
  [
    'an accepted follow',
    mentions,
    (s) => goPrivate(s).then(() => s.me.follow(s.actor)),
    (s) => s.actor.act('acceptFollowRequest', s.me),
  ],
  [
    'a close friendship',
    mentionsForCloseFriends,
    (s) => s.actor.setCloseFriend(s.me, false),
    (s) => s.actor.setCloseFriend(s.me),
  ],
  [
    "a thread's wider audience",
    mentionsInThread,
    (s) => s.third.updatePost(s.root, { audience: 'ONLY_ME' }),
    (s) => s.third.updatePost(s.root, { audience: 'PUBLIC' }),
  ],
  [
    "a follow of a thread's author",
    mentionsInThread,
    (s) => s.third.updatePost(s.root, { audience: 'FOLLOWERS' }),
    (s) => s.me.follow(s.third),
  ],
  [
    'an imported follow',
    mentionsInThread,
    (s) => s.third.updatePost(s.root, { audience: 'FOLLOWERS' }),
    (s) => load(app, 'follows', `follower,followee\n${s.me.subject},${s.third.subject}`),
  ],
  [
    'an unblock between others',
    mentionsInThread,
    (s) => s.third.act('block', s.actor),
    (s) => s.third.act('unblock', s.actor),
  ],
  [
    'the deletion of a quoted post with a muted word',
    mentionsThatQuote,
    (s) => s.me.muteWord('spam'),
    (s) => s.third.deletePost(s.quoted),
  ],
  ['joining a space', mentionsInClub, (s) => s.me.leave(s.space), (s) => s.me.join(s.space)],
  ['a promotion', requestsToJoin, (s) => setRole(s, 'MEMBER'), (s) => setRole(s, 'MODERATOR')],
  ['repeated requests to join', requestsToJoin, (s) => many((n) => s.askers[n].leave(s.space)), askAgain],
  ['repeated invitations', invitations, (s) => setEach(s, 'NONE'), (s) => setEach(s, 'INVITED')],
])('hidden items cost no second check, and show at once after %s', async (_name, fill, hide, reveal) => {
  const [me, actor, third] = await app.signUpAll('me', 'actor', 'third');
  const s = { me, actor, third };
  await fill(s);
  await app.pauseWorkers();
  expect(await sizesOf(me)).toEqual([MANY, MANY]);
  await hide(s);
  await expectCheaply(me, [0, 0]);
  await reveal(s);
  expect(await sizesOf(me)).toEqual([MANY, MANY]);
});

test('an item among the replies to a deleted post is checked at each read', async () => {
  const [me, actor, friend] = await app.signUpAll('me', 'actor', 'friend');
  const post = await me.post('mine');
  await inTurn(
    app,
    () => many(() => actor.reply(post, 'early')),
    () => friend.mark('react', post).then(() => friend.follow(me)),
    () => many(() => actor.reply(post, 'late')),
  );
  await me.deletePost(post);
  await app.pauseWorkers();
  await expectCheaply(me, [1, 1], 16);
  await friend.act('unfollow', me);
  expect(await sizesOf(me)).toEqual([0, 0]);
});

test('a new item is counted once, and so is a group that has moved up', async () => {
  const [me, actor, first, second] = await app.signUpAll('me', 'actor', 'first', 'second');
  await inTurn(
    app,
    () => first.follow(me),
    // With this many, the group is not in the top stretch.
    ...Array(4).fill(() => mentions({ me, actor })),
    () => me.act('mute', actor),
  );
  await app.pauseWorkers();
  await expectCheaply(me, [1, 1], 16);
  await app.startWorkers();
  await inTurn(app, () => second.follow(me));
  expect(await sizesOf(me)).toEqual([1, 1]);
  await inTurn(app, () => second.post(`@${me.handle}`));
  expect(await sizesOf(me)).toEqual([2, 2]);
  expect(await markRead(me, await headOf(me, 'types: [FOLLOWED]'))).toBe(1);
});

test('an item that was hidden when it was stored late, amid hidden ones, is listed once it shows', async () => {
  const [me, actor, late] = await app.signUpAll('me', 'actor', 'late');
  await app.pauseWorkers();
  await late.post(`@${me.handle}`);
  const events = await app.sql('DELETE FROM outbox RETURNING *');
  await mentions({ me, actor });
  await Promise.all([me.act('mute', actor), app.staff.suspend(late)]);
  await inTurn(app, () => app.startWorkers());
  expect(await sizesOf(me)).toEqual([0, 0]);
  await inTurn(app, () => putIntoOutbox(app, events));
  expect(await sizesOf(me)).toEqual([0, 0]);
  await app.staff.suspend(late, false);
  expect(await sizesOf(me)).toEqual([0, 1]);
});

test('an undone like that is given again shows, although it does not notify', async () => {
  const [me, actor] = await app.signUpAll('me', 'actor');
  const posts = await many(() => me.post('mine'));
  for (const mark of ['react', 'unreact']) await inTurn(app, () => many((n) => actor.mark(mark, posts[n])));
  await app.pauseWorkers();
  await expectCheaply(me, [0, 0]);
  await actor.mark('react', posts[0]);
  await inTurn(app, () => app.startWorkers());
  expect(await sizesOf(me)).toEqual([1, 1]);
});

test('a group behind 500 hidden actors costs no second check, and shows once one of those has left', async () => {
  const [me, friend, pest] = await app.signUpAll('me', 'friend', 'pest');
  const post = await me.post('mine');
  await inTurn(
    app,
    () => friend.mark('react', post),
    () => pest.mark('react', post),
  );
  const crowd = Array.from({ length: 499 }, (_, n) => `crowd${n}`);
  await load(app, 'reactions', ['user,post', ...crowd.map((name) => `${name},${post.id}`)].join('\n'));
  await load(
    app,
    'mutes',
    ['user,target', ...[pest.subject, ...crowd].map((name) => `${me.subject},${name}`)].join('\n'),
  );
  await app.pauseWorkers();
  await expectCheaply(me, [0, 0]);
  await pest.mark('unreact', post);
  await inTurn(app, () => app.startWorkers());
  expect(await sizesOf(me)).toEqual([1, 1]);
});

test('50,000 mentions by a muted account cost one long read, and a further one costs a short read', async () => {
  const [me, pest] = await app.signUpAll('me', 'pest');
  await inTurn(
    app,
    () => pest.post(`@${me.handle}`),
    () => me.act('mute', pest),
  );
  await app.sql('UPDATE inboxes SET last_ring = 50001 WHERE user_id = $1', me.rowId);
  await app.sql(
    `INSERT INTO inbox_items (user_id, key, ring, updated_at)
    SELECT $1, concat('7_', $2::bigint, '_', n, '_'), n + 1, now() - interval '1 minute' FROM generate_series(1, 50000) AS n`,
    me.rowId,
    pest.rowId,
  );
  await app.pauseWorkers();
  await expectCheaply(me, [0, 0]);
  await pest.post(`@${me.handle}`);
  await inTurn(app, () => app.startWorkers());
  await app.pauseWorkers();
  const statements = await statementsOf(() => sizesOf(me));
  expect(statements.reduce((sum, { rows }) => sum + rows, 0)).toBeLessThan(1000);
});

test('pages of any size give each item among hidden ones once', async () => {
  const [me, actor, friend] = await app.signUpAll('me', 'actor', 'friend');
  const texts = [];
  for (let round = 0; round < 3; round++) {
    await mentions({ me, actor });
    for (const n of [1, 2]) texts.unshift((await friend.post(`${round}.${n} @${me.handle}`)).text);
  }
  await inTurn(app, () => app.drain().then(() => me.act('mute', actor)));
  for (const first of [50, 1, 2, 4, 50])
    expect((await itemsOf(me, '', first)).map(({ post }) => post.text)).toEqual(texts);
});
