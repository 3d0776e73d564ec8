import { afterAll, expect, test } from 'vitest';
import { eventsOf, inboxOf, putIntoOutbox } from '../support/activity.ts';
import { startApp, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { Client, ofPost } from '../support/client.ts';
import { hold, untilWaiting } from '../support/locks.ts';
import { POLL, resultOf, vote } from '../support/polls.ts';
import { closePollNow, FAR_OFF } from '../support/times.ts';

const app = useApp();
afterAll(async () => expect(await app.drain().then(() => differencesIn(app))).toEqual([]));

const ask = (author, poll, more) =>
  author.post('Which?', { poll: { options: ['tea', 'milk', 'rum'], closesAt: FAR_OFF, ...poll }, ...more });
const resultFor = async (client, post) => resultOf(await client.viewPost(post, POLL));
const CLOSED = { code: 'FORBIDDEN', message: 'The poll has closed' };

test("a vote replaces the caller's last, and is in their counts at once", async () => {
  const [author, voter] = await app.signUpAll('author', 'voter');
  const post = await ask(author, { isMultiple: true });
  await app.pauseWorkers();
  expect(await vote(voter, post, 2, 0, 2)).toBe('1 voters: tea 1, milk 0, rum 1; mine 0,2');
  expect(await vote(voter, post, 1)).toBe('1 voters: tea 0, milk 1, rum 0; mine 1');
  expect(await vote(voter, post)).toBe('0 voters: tea 0, milk 0, rum 0; mine ');
  await Promise.all([vote(voter, post, 0, 2), vote(author, post, 2)]);
  await app.startWorkers();
  await app.drain();
  expect(await resultFor(new Client(app.url), post)).toBe('2 voters: tea 1, milk 0, rum 2; mine ');
  await voter.deleteAccount();
  await app.drain();
  expect(await resultFor(author, post)).toBe('1 voters: tea 0, milk 0, rum 1; mine 2');
});

test('bad polls and votes are refused with their cause', async () => {
  const author = await app.signUp('author');
  const [post, plain] = [await ask(author), await author.post('plain')];
  const refusals = [
    [() => ask(author, { options: ['one'] }), 'poll must have 2 to 10 options'],
    [() => ask(author, { options: Array.from('abcdefghijk') }), 'poll must have 2 to 10 options'],
    [() => ask(author, { options: ['tea', 'tea '] }), 'poll has the same option twice'],
    [() => ask(author, { options: ['tea', ' '] }), 'poll.options must have a visible character'],
    [() => ask(author, { options: ['tea', 'a'.repeat(101)] }), 'poll.options is longer than 100 characters'],
    [() => ask(author, { closesAt: '2020-01-01T00:00:00Z' }), 'poll.closesAt must be in the future'],
    [() => ask(author, { closesAt: 'soon' }), 'poll.closesAt must be an RFC 3339 time'],
    [() => vote(author, post, 3), 'options must be positions from 0 to 2'],
    [() => vote(author, post, -1), 'options must be positions from 0 to 2'],
    [() => vote(author, post, 0, 1), 'options may hold only one option in this poll'],
    [() => vote(author, plain, 0), 'postId names a post that has no poll'],
  ];
  for (const [act, message] of refusals)
    await expect(act()).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      message: expect.stringContaining(message),
    });
});

test('a retry needs the same poll, and a poll needs no text', async () => {
  const author = await app.signUp('author');
  const send = (...options) => author.post('', { clientId: 'once', poll: { options } });
  expect(await send('a', 'b')).toEqual(await send('a', 'b'));
  await expect(send('b', 'a')).rejects.toMatchObject({ code: 'CONFLICT' });
});

test('votes from two devices at once make one voter', async () => {
  const [author, phone] = await app.signUpAll('author', 'voter');
  const other = await startApp({}, { urls: app.stores.urls, split: false, workers: false });
  const laptop = new Client(other.url, phone.headers);
  const post = await ask(author);
  await phone.post('This gives the account a row to lock');
  const lock = await hold(app, 'SELECT FROM post_counts WHERE user_id = $1 FOR UPDATE', phone.rowId);
  const votes = [vote(phone, post, 0), vote(laptop, post, 1)];
  await untilWaiting(app, 2);
  await lock.release();
  await Promise.all(votes);
  await app.drain();
  expect(await resultFor(phone, post)).toMatch(
    /^1 voters: (tea 1, milk 0, rum 0; mine 0|tea 0, milk 1, rum 0; mine 1)$/,
  );
});

test('a vote that is still waiting as the poll closes is refused', async () => {
  const [author, voter] = await app.signUpAll('author', 'voter');
  const post = await ask(author);
  await voter.post('This gives the account a row to lock');
  const lock = await hold(app, 'SELECT FROM post_counts WHERE user_id = $1 FOR UPDATE', voter.rowId);
  // On a machine that is too slow for this, the vote is refused without waiting.
  const soon = new Date(Date.now() + 700).toISOString();
  await app.sql(
    'UPDATE posts SET poll = replace(poll, $2, $3) WHERE author_id = $1',
    author.rowId,
    FAR_OFF,
    soon,
  );
  const late = vote(voter, post, 0).catch((error) => error);
  await expect.poll(async () => (await author.viewPost(post, POLL)).poll.isClosed).toBe(true);
  await lock.release();
  expect(await late).toMatchObject(CLOSED);
  expect(await resultFor(voter, post)).toBe('0 voters: tea 0, milk 0, rum 0; mine ');
});

test('a poll closes with no worker, and only a repeat of the stored vote succeeds then', async () => {
  const [author, voter] = await app.signUpAll('author', 'voter');
  const post = await ask(author);
  await vote(voter, post, 1);
  const state = 'poll { isClosed } can { vote }';
  expect(await voter.viewPost(post, state)).toEqual({ poll: { isClosed: false }, can: { vote: true } });
  await app.pauseWorkers();
  await closePollNow(app, post);
  expect(await voter.viewPost(post, state)).toEqual({ poll: { isClosed: true }, can: { vote: false } });
  for (const [client, ...options] of [[author, 0], [voter, 0], [voter]])
    await expect(vote(client, post, ...options)).rejects.toMatchObject(CLOSED);
  expect(await vote(voter, post, 1)).toBe('1 voters: tea 0, milk 1, rum 0; mine 1');
});

test('each voter is told once of the end, and the backend of every vote', async () => {
  const [author, undecided, ...voters] = await app.signUpAll(
    'author',
    'undecided',
    ...Array(13).fill('voter'),
  );
  const post = await ask(author, { isMultiple: true });
  const changes = await eventsOf(app, async () => {
    for (const options of [[0, 2], [0, 2], [1], []]) await vote(undecided, post, ...options);
  });
  expect(changes.map(({ type, detail }) => `${type} ${detail}`).toSorted()).toEqual([
    'vote.added 0,2',
    'vote.added 1',
    'vote.removed 0,2',
    'vote.removed 1',
  ]);
  await Promise.all(voters.map((voter, at) => vote(voter, post, at % 3)));
  const events = await eventsOf(app, () => closePollNow(app, post));
  expect(events.filter(({ type }) => type === 'poll.ended')).toMatchObject([
    { userId: author.id, postId: post.id },
  ]);
  expect(
    events
      .filter(({ detail }) => detail === 'POLL_ENDED')
      .map(({ userId }) => userId)
      .toSorted(),
  ).toEqual(voters.map(({ id }) => id).toSorted());
  expect(await Promise.all([voters[0], undecided, author].map((each) => inboxOf(each)))).toEqual([
    ['POLL_ENDED by : Which?'],
    [],
    [],
  ]);
});

test('a voter is told of the end even if the vote is counted only afterwards', async () => {
  const [author, voter] = await app.signUpAll('author', 'voter');
  const post = await ask(author);
  await app.pauseWorkers();
  await vote(voter, post, 0);
  const late = await app.sql('DELETE FROM outbox RETURNING *');
  await closePollNow(app, post);
  await app.startWorkers();
  await app.drain();
  await putIntoOutbox(app, late);
  await app.drain();
  expect(await inboxOf(voter)).toEqual(['POLL_ENDED by : Which?']);
});

test('a vote is no reaction', async () => {
  const [author, voter] = await app.signUpAll('author', 'voter');
  const post = await ask(author);
  await vote(voter, post, 0);
  await app.drain();
  expect(await voter.viewPost(post, 'reactionCounts { kind } myReactions')).toEqual({
    reactionCounts: [],
    myReactions: [],
  });
  expect(await author.people(ofPost(post, 'reactors'))).toEqual([]);
  await expect(author.people(ofPost(post, 'reactors', 'kind: "vote 0"'))).rejects.toThrow('REACTION_KINDS');
  await expect(voter.mark('unreact', post, { kind: 'vote 0' })).rejects.toThrow('REACTION_KINDS');
  expect(await inboxOf(author)).toEqual([]);
});

test('a banned account cannot vote in a space, and can take its vote back', async () => {
  const [owner, voter] = await app.signUpAll('owner', 'voter');
  const space = await owner.makeSpace('Page', { reading: 'EVERYONE', posting: 'EVERYONE', joining: 'OPEN' });
  const post = await ask(owner, {}, { spaceIds: [space.id], audience: 'SPACE' });
  await vote(voter, post, 0);
  await owner.setMembership(space, voter, { state: 'BANNED' });
  await expect(vote(voter, post, 1)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect(await vote(voter, post)).toMatch(/^0 voters/);
});

test("staff do not get the log's votes", async () => {
  const [author, voter] = await app.signUpAll('author', 'voter');
  await vote(voter, await ask(author), 0);
  await app.drain();
  const moderator = await app.signIn('moderator', { admin: true });
  for (const field of ['changeEvents', 'recentChangeEvents']) {
    const query = `{ log: ${field}(types: ["vote.added"], first: 1) { edges { node { type } } } }`;
    const answers = await Promise.all([app.staff, moderator].map((client) => client.ask(query)));
    expect(answers.map(({ log }) => log.edges.length)).toEqual([1, 0]);
  }
});

test('an author whom an import has locked holds up the end of no other poll', async () => {
  const [locked, author, voter] = await app.signUpAll('locked', 'author', 'voter');
  const posts = [await ask(locked), await ask(author)];
  for (const post of posts) await vote(voter, post, 0);
  await app.drain();
  const lock = await hold(app, 'SELECT FROM post_counts WHERE user_id = $1 FOR UPDATE', locked.rowId);
  await closePollNow(app, posts[0], { holdsLock: true });
  await closePollNow(app, posts[1]);
  await expect.poll(() => inboxOf(voter)).toHaveLength(1);
  await lock.release();
  await app.drain();
  expect(await inboxOf(voter)).toHaveLength(2);
});
