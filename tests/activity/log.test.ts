import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { TYPES } from '../../subgraphs/activity/src/log/changes.ts';
import { expireEvents } from '../../subgraphs/activity/src/retention/expire.ts';
import { endOfLog, eventsOf, pageOfLog, putIntoOutbox, readLog } from '../support/activity.ts';
import { startApp, useApp } from '../support/app.ts';
import { load } from '../transfer/files.ts';

const app = useApp();
const changesOf = async (work) => (await eventsOf(app, work)).filter(({ type }) => type !== 'inbox.added');
const pairsOf = async (work) =>
  (await changesOf(work))
    .map(({ type, userSubject, targetSubject }) => `${type} ${userSubject} ${targetSubject}`)
    .toSorted();

test('the manual has each type', () => {
  const manual = readFileSync('docs/apps/backend.md', 'utf8');
  expect(TYPES.filter((type) => !manual.includes(`\`${type}\``))).toEqual([]);
});

test('every way to start and to end a follow is told, and a repeat is not', async () => {
  const [a, b] = [await app.signUp('a'), await app.signUp('b', { isPrivate: true })];
  const [ab, ba] = [`${a.subject} ${b.subject}`, `${b.subject} ${a.subject}`];
  for (const [act, events] of [
    [() => a.follow(b), [`follow.requested ${ab}`]],
    [() => b.act('acceptFollowRequest', a), [`follow.started ${ab}`]],
    [() => b.act('removeFollower', a), [`follow.ended ${ab}`]],
    [() => a.follow(b), [`follow.requested ${ab}`]],
    [() => b.update({ isPrivate: false }), [`account.updated ${b.subject} null`, `follow.started ${ab}`]],
    [() => a.act('unfollow', b), [`follow.ended ${ab}`]],
    [() => Promise.all([a.follow(b), b.follow(a)]), [`follow.started ${ab}`, `follow.started ${ba}`]],
    [() => a.act('block', b), [`block.started ${ab}`, `follow.ended ${ab}`, `follow.ended ${ba}`]],
    [() => a.act('unblock', b), [`block.ended ${ab}`]],
    [() => a.act('mute', b), []],
  ]) {
    expect(await pairsOf(act)).toEqual(events);
    expect(await pairsOf(act)).toEqual([]);
  }
});

test('an event names the post by both ids, and holds no text', async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  const post = await author.post('some words', { clientId: 'key' });
  const [added, notified] = await eventsOf(app, () => fan.mark('react', post)).then((all) =>
    all.toSorted((a, b) => b.type.localeCompare(a.type)),
  );
  const about = {
    id: expect.any(String),
    occurredAt: expect.any(String),
    postId: post.id,
    postClientId: 'key',
    spaceId: null,
    spaceKey: null,
    spaceIds: [],
    spaceKeys: [],
    staff: null,
  };
  const between = (user, target) => ({
    userId: user.id,
    userSubject: user.subject,
    targetId: target.id,
    targetSubject: target.subject,
  });
  expect(added).toEqual({
    ...about,
    ...between(fan, author),
    type: 'reaction.added',
    detail: 'like',
    version: '1',
  });
  expect(notified).toEqual({
    ...about,
    ...between(author, fan),
    type: 'inbox.added',
    detail: 'REACTED',
    version: '1',
  });
});

test('what staff do is told with who did it', async () => {
  const person = await app.signUp('person');
  const [moderator, post] = [await app.signIn('moderator', { admin: true }), await person.post('spam')];
  const upsert = `mutation { upsertAccounts(accounts: [{ subject: "${person.subject}", bio: "b" }, { subject: "newcomer" }]) { users { id } } }`;
  const events = await changesOf(async () => {
    await app.staff.ask(upsert);
    await moderator.deletePost(post);
    for (const suspended of [true, true, false]) await moderator.suspend(person, suspended);
    await app.backendFor(person).update({ bio: 'own' });
    await app.staff.erase(person);
  });
  expect(events.map(({ type, version, staff }) => `${type} ${version} ${staff}`).toSorted()).toEqual([
    'account.created 1 service',
    'account.deleted 6 service',
    'account.restored 4 moderator',
    'account.suspended 3 moderator',
    'account.updated 2 service',
    'account.updated 5 null',
    'decision.created 1 moderator',
    'decision.created 1 moderator',
    'decision.created 2 moderator',
    'post.deleted 2 moderator',
  ]);
});

test.each(['before', 'after'])(
  'a deletion is one event, and changes that are logged %s it keep their subjects',
  async (when) => {
    const [leaver, friend] = await app.signUpAll('leaver', 'friend');
    const events = await changesOf(async () => {
      await app.pauseWorkers();
      await Promise.all([
        leaver.follow(friend),
        friend.follow(leaver),
        leaver.post('bye', { clientId: 'key' }),
      ]);
      const held = when === 'after' ? await app.sql('DELETE FROM outbox RETURNING *') : [];
      await leaver.deleteAccount();
      await app.startWorkers().then(() => app.drain());
      await putIntoOutbox(app, held);
    });
    expect(
      events.map((it) => `${it.type} ${it.userSubject} ${it.targetSubject ?? it.postClientId}`).toSorted(),
    ).toEqual([
      `account.deleted ${leaver.subject} null`,
      `follow.started ${friend.subject} ${leaver.subject}`,
      `follow.started ${leaver.subject} ${friend.subject}`,
      `post.created ${leaver.subject} key`,
    ]);
  },
);

test('a change long after a deletion does not put the subject back into the log', async () => {
  const [leaver, friend] = await app.signUpAll('leaver', 'friend');
  const reply = await friend.reply(await leaver.post('root'), 'reply');
  await leaver.deleteAccount().then(() => app.drain());
  await app.sql(
    `UPDATE change_events SET occurred_at = occurred_at - interval '1 h' WHERE user_id = $1`,
    leaver.rowId,
  );
  expect(await changesOf(() => friend.deletePost(reply))).toMatchObject([
    { targetId: leaver.id, targetSubject: null },
  ]);
});

test('an import is one event, and a dry run is none', async () => {
  const follows = 'follower,followee\nx,y\ny,x';
  expect(await eventsOf(app, () => load(app, 'follows', follows, { dryRun: true }))).toEqual([]);
  expect(await eventsOf(app, () => load(app, 'follows', follows))).toMatchObject([
    { type: 'import.finished', userId: null },
  ]);
});

test('a reader who polls while several workers append gets each change once', async () => {
  const authors = await app.signUpAll(...Array(8).fill('author'));
  await Promise.all([app.startWorkers(), app.startWorkers()]).then(() => app.drain());
  let [after, isWriting] = [await endOfLog(app), true];
  const seen = [];
  const read = async () => {
    const { events, endCursor } = await readLog(app, { after, first: 7 });
    seen.push(...events.map(({ postId }) => postId));
    after = endCursor;
  };
  const poll = async () => {
    while (isWriting) await read();
    await read();
  };
  const made = [];
  const write = async (author) => {
    for (let number = 0; number < 30; number++) made.push((await author.post('a post')).id);
  };
  const writing = Promise.all(authors.map(write)).then(() => app.drain());
  await Promise.all([poll(), writing.finally(() => (isWriting = false))]);
  expect(seen.toSorted()).toEqual(made.toSorted());
});

test('only staff read the log, and a bad cursor or type is named', async () => {
  const person = await app.signUp('person');
  await expect(pageOfLog({ staff: person })).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await expect(pageOfLog({ staff: app.backendFor(person) })).rejects.toMatchObject({ code: 'FORBIDDEN' });
  for (const [field, value] of Object.entries({ after: 'nonsense', types: ['post.create'], first: 101 }))
    await expect(pageOfLog(app, { [field]: value })).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field });
});

test('a reader of a rare type moves on in bounded steps, and only a reader who has missed something is expired', async () => {
  const own = await startApp();
  const start = await pageOfLog(own);
  expect(start).toEqual({ events: [], hasNextPage: false, endCursor: expect.any(String) });
  await own.sql(`INSERT INTO change_events (position, id, type, occurred_at, version)
    SELECT n, n, 'post.created', now(), 1 FROM generate_series(1, 25000) AS n`);
  const types = ['account.created'];
  const first = await pageOfLog(own, { types, after: start.endCursor });
  const second = await pageOfLog(own, { types, after: first.endCursor });
  expect([first, second]).toMatchObject([true, false].map((hasNextPage) => ({ events: [], hasNextPage })));
  expect((await pageOfLog(own, { first: 0 })).endCursor).toBe(start.endCursor);

  const person = await own.signUp();
  await own.drain();
  while (await expireEvents.step(own.platform));
  for (const { endCursor: after } of [start, first])
    await expect(pageOfLog(own, { after })).rejects.toMatchObject({ code: 'EXPIRED_CURSOR' });
  for (const after of [second.endCursor, null])
    expect((await pageOfLog(own, { after })).events).toMatchObject([{ userId: person.id }]);
});

test('EVENT_DAYS=0 keeps nothing, says so, and expires the cursors from before', async () => {
  const own = await startApp({}, { split: false });
  const after = await own
    .signUp()
    .then(() => own.drain())
    .then(() => endOfLog(own));
  await own.stopWorkers().then(() => own.startWorkers({ EVENT_DAYS: '0' }));
  await own.signUp().then(() => own.drain());
  expect((await own.sql('SELECT FROM change_events')).length).toBeLessThanOrEqual(1);
  await expireEvents.step({ ...own.platform, config: { ...own.config, EVENT_DAYS: 0 } });
  expect((await readLog(own)).events).toEqual([]);
  await expect(pageOfLog(own, { after })).rejects.toMatchObject({ code: 'EXPIRED_CURSOR' });
  const off = await startApp({ EVENT_DAYS: '0' }, { workers: false, split: false });
  await expect(pageOfLog(off)).rejects.toThrow('EVENT_DAYS=0');
});
