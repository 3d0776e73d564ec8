import { expect, test } from 'vitest';
import { appendToLog } from '../../subgraphs/activity/src/log/append.ts';
import { eventsOf, inTurn, putIntoOutbox, startReceiver } from '../support/activity.ts';
import { startApp, useApp } from '../support/app.ts';
import { OPEN_CLUB, PAGE, SECRET, spaceWith, upsertSpaces } from '../support/spaces.ts';
import { CAN_COUNT_STATEMENTS, statementsOf } from '../support/statements.ts';

const app = useApp();

const changesOf = async (work) => (await eventsOf(app, work)).filter(({ type }) => type !== 'inbox.added');

const waitingEvents = () =>
  app.platform.db.query({
    text: 'SELECT kind, user_id AS "userId", payload AS data, created_at AS "createdAt" FROM outbox',
  });

let films = 0;
const makeFilm = async (within = app) =>
  (await upsertSpaces(within.staff, [{ key: `film:${++films}`, space: { name: 'A film', ...PAGE } }]))[0];

test('every change of a membership is told with its role and who made it, and a repeat is not', async () => {
  const [space, owner, member] = [...(await spaceWith(app, {})), await app.signUp('member')];
  const set = (by, change) => () => by.setMembership(space, member, change);
  const steps = [
    { act: () => member.join(space), type: 'membership.requested' },
    {
      act: set(owner, { state: 'MEMBER' }),
      type: 'membership.started',
      detail: 'MEMBER',
      targetSubject: owner.subject,
    },
    {
      act: set(app.staff, { role: 'MODERATOR' }),
      type: 'membership.updated',
      detail: 'MODERATOR',
      staff: 'service',
    },
    { act: () => member.join(space, false), type: 'membership.updated', detail: 'MODERATOR' },
    { act: () => member.leave(space), type: 'membership.ended' },
    { act: set(owner, { state: 'INVITED' }), type: 'membership.invited', targetSubject: owner.subject },
    { act: set(owner, { state: 'BANNED' }), type: 'membership.banned', targetSubject: owner.subject },
    { act: set(owner, { state: 'NONE' }), type: 'membership.ended', targetSubject: owner.subject },
  ];
  const usual = {
    userSubject: member.subject,
    spaceId: space.id,
    spaceKey: null,
    targetSubject: null,
    detail: null,
    staff: null,
  };
  for (const [at, { act, ...told }] of steps.entries())
    expect(await changesOf(() => act().then(act))).toMatchObject([
      { ...usual, version: String(at + 1), ...told },
    ]);
});

test("a space's events name the account that acted, and its deletion stands for its memberships", async () => {
  const [owner, member] = await app.signUpAll('owner', 'member');
  const events = await changesOf(async () => {
    // The two spaces' events differ in nothing but the space.
    await owner.makeSpace('Another');
    const space = await owner.makeSpace('A club', OPEN_CLUB);
    await member.join(space);
    await owner.updateSpace(space, { about: 'Running' });
    await inTurn(app, () => owner.postIn(space, 'hello'));
    await owner.deleteSpace(space);
  });
  expect(events.map((it) => `${it.type} ${it.version} ${it.userSubject} ${it.detail}`).toSorted()).toEqual([
    `membership.started 1 ${member.subject} MEMBER`,
    `membership.started 1 ${owner.subject} OWNER`,
    `membership.started 1 ${owner.subject} OWNER`,
    `post.created 1 ${owner.subject} null`,
    `post.deleted 2 ${owner.subject} null`,
    `space.created 1 ${owner.subject} null`,
    `space.created 1 ${owner.subject} null`,
    `space.deleted 3 ${owner.subject} null`,
    `space.updated 2 ${owner.subject} null`,
  ]);
});

test("an erased owner's memberships give no event, and the heir's does", async () => {
  const [space, owner, heir] = await spaceWith(app, {}, 'heir');
  expect(await changesOf(() => owner.deleteAccount())).toMatchObject([
    { type: 'account.deleted' },
    { type: 'membership.updated', userId: heir.id, targetId: null, spaceId: space.id, detail: 'OWNER' },
  ]);
});

test('a webhook has the key of a space that was deleted before its changes were logged', async () => {
  const receiver = await startReceiver();
  const own = await startApp(receiver.settings, { workers: false, split: false });
  const [film, fan] = [await makeFilm(own), await own.signUp('fan')];
  await fan.join(film);
  await fan.postIn(film, 'a review');
  await own.staff.deleteSpace(film);
  await own.startWorkers();
  const told = () =>
    [...receiver.accepted.values()]
      .filter(({ spaceId, spaceKey }) => spaceId === film.id && spaceKey === film.key)
      .map(({ type, userId, staff }) => `${type} ${userId} ${staff}`)
      .toSorted();
  await expect
    .poll(told)
    .toEqual([
      `membership.started ${fan.id} null`,
      `post.created ${fan.id} null`,
      'space.created null service',
      'space.deleted null service',
    ]);
});

/** The log reads a few changes in one way, and many in another. */
test.each(['one by one', 'in one batch'])(
  "events of posts, replies and marks carry their thread's spaces, %s",
  async (how) => {
    const [film, [club, owner, author, fan]] = [
      await makeFilm(),
      await spaceWith(app, PAGE, 'author', 'fan'),
    ];
    const s = {};
    const steps = [
      async () => (s.review = await author.post('a review', { spaceIds: [club.id, film.id] })),
      async () => (s.reply = await fan.reply(s.review, 'a reply')),
      async () => (s.deeper = await author.reply(s.reply, 'a deeper one')),
      () => author.updatePost(s.review, { text: 'edited' }),
      () => fan.updatePost(s.reply, { text: 'edited' }),
      () => fan.mark('repost', s.review),
      () => fan.mark('react', s.review),
      () => fan.mark('react', s.deeper),
      () => fan.mark('unreact', s.deeper),
      () => author.deletePost(s.deeper),
      () => owner.takeOut(club, s.review),
      () => author.takeOut(film, s.review),
      () => author.deletePost(s.review),
      async () => (s.outside = await fan.post('elsewhere')),
      () => author.mark('react', s.outside),
    ];
    const events = await changesOf(async () => {
      if (how === 'one by one') return inTurn(app, ...steps);
      await app.pauseWorkers();
      for (const step of steps) await step();
      await appendToLog.handle(app.platform, await waitingEvents());
      return app.startWorkers();
    });
    const inBoth = {
      spaceId: club.id,
      spaceKey: null,
      spaceIds: [club.id, film.id],
      spaceKeys: [null, film.key],
    };
    const inNone = { spaceId: null, spaceKey: null, spaceIds: [], spaceKeys: [] };
    const takenOut = { type: 'post.taken-out', userId: author.id, postId: s.review.id };
    expect(
      events.filter(({ type }) => type === takenOut.type).toSorted((a, b) => a.version - b.version),
    ).toMatchObject([
      { ...takenOut, version: '3', targetId: owner.id, spaceIds: [club.id] },
      { ...takenOut, version: '4', targetId: null, spaceId: film.id, spaceKey: film.key },
    ]);
    expect(events).toHaveLength(steps.length);
    for (const event of events.filter(({ type }) => type !== takenOut.type))
      expect(event, event.type).toMatchObject(event.postId === s.outside.id ? inNone : inBoth);
  },
);

test("a reply's event that lacks its thread's spaces, as an import's does, gets them from the root", async () => {
  const [film, fan] = [await makeFilm(), await app.signUp('fan')];
  const reply = await fan.reply(await fan.postIn(film, 'a review'), 'a reply');
  await app.pauseWorkers();
  await fan.deletePost(reply);
  const rows = await app.sql('DELETE FROM outbox RETURNING *');
  for (const { payload } of rows) delete payload.threadSpaces;
  await app.startWorkers();
  expect(await changesOf(() => putIntoOutbox(app, rows))).toMatchObject([
    { type: 'post.deleted', spaceKey: film.key },
  ]);
});

test('the notification of a mention does not name a secret space in which its post is', async () => {
  const [[space, owner], outsider] = [await spaceWith(app, SECRET), await app.signUp('outsider')];
  const events = await eventsOf(app, () =>
    owner.postIn(space, `@${outsider.handle}`, { audience: 'PUBLIC' }),
  );
  expect(Object.fromEntries(events.map(({ type, spaceIds }) => [type, spaceIds]))).toEqual({
    'post.created': [space.id],
    'inbox.added': [],
  });
});

test('a change of a space that reaches the workers twice is logged once', async () => {
  const owner = await app.signUp('owner');
  await app.pauseWorkers();
  await owner.makeSpace('A club');
  const rows = await app.sql('DELETE FROM outbox RETURNING *');
  await app.startWorkers();
  expect(await eventsOf(app, () => putIntoOutbox(app, rows))).toHaveLength(2);
  expect(await eventsOf(app, () => putIntoOutbox(app, rows))).toEqual([]);
});

test.runIf(CAN_COUNT_STATEMENTS)(
  'logging posts and replies outside spaces reads neither posts nor spaces',
  async () => {
    const author = await app.signUp('author');
    await app.pauseWorkers();
    const root = await author.post('root');
    for (let count = 0; count < 4; count++) {
      const reply = await author.reply(root, 'reply');
      await author.updatePost(reply, { text: 'edited' });
      await author.deletePost(reply);
    }
    const events = await waitingEvents();
    const statements = await statementsOf(() => appendToLog.handle(app.platform, events));
    expect(statements.map(({ name }) => name)).toContain('append-events');
    expect(statements.filter(({ text }) => /FROM (posts|spaces)/.test(text))).toEqual([]);
  },
);
