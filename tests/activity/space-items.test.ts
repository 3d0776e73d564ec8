import { expect, test } from 'vitest';
import { fillInboxes } from '../../subgraphs/activity/src/inbox/notify.ts';
import { eventsOf, inTurn, markRead, unreadOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { SECRET, spaceWith, upsertSpaces } from '../support/spaces.ts';
import { open } from '../support/streams.ts';

const app = useApp();

const ITEM = 'type actors { handle } actorCount space { name memberCount }';

/** Each item as "TYPE by HANDLE". It checks that the count agrees with the list. */
async function inboxOf(client) {
  const items = (await client.edges('inbox LIST()', `node { ${ITEM} isUnread }`, 1)).map(({ node }) => node);
  expect(await unreadOf(client)).toBe(items.filter(({ isUnread }) => isUnread).length);
  return items.map(({ type, actors: [actor] }) => `${type} by ${actor?.handle ?? 'nobody'}`);
}

const notificationsOf = async (...steps) =>
  (await eventsOf(app, () => inTurn(app, ...steps))).filter(({ type }) => type === 'inbox.added');

/** A club with an owner, a moderator and a member, and a guest who is none of those. */
async function club(settings = {}) {
  const [space, owner, moderator, member] = await spaceWith(app, settings, 'moderator', 'member');
  await owner.setMembership(space, moderator, { role: 'MODERATOR' });
  const guest = await app.signUp('guest');
  const set = (by, state) => () => by.setMembership(space, guest, { state });
  return {
    space,
    owner,
    moderator,
    member,
    guest,
    set,
    ask: () => guest.join(space),
    leave: () => guest.leave(space),
  };
}

/** For each type: the steps that make an item, its owner, and its actor. */
const MAKING = {
  SPACE_INVITED: (c) => [[c.set(c.owner, 'INVITED')], c.guest, c.owner],
  SPACE_REQUESTED: (c) => [[c.ask], c.moderator, c.guest],
  SPACE_ACCEPTED: (c) => [[c.ask, c.set(c.moderator, 'MEMBER')], c.guest, c.moderator],
};

test.each(Object.keys(MAKING))('%s is hidden at once with its actor and with its space', async (type) => {
  const c = await club();
  const [steps, me, actor] = MAKING[type](c);
  expect((await notificationsOf(...steps)).filter(({ userId }) => userId === me.id)).toMatchObject([
    { detail: type, targetId: actor.id, spaceId: c.space.id },
  ]);
  await app.pauseWorkers();
  for (const [hide, reveal] of [
    [() => me.act('mute', actor), () => me.act('unmute', actor)],
    [() => me.act('block', actor), () => me.act('unblock', actor)],
    [() => actor.act('block', me), () => actor.act('unblock', me)],
    [() => app.staff.suspend(actor), () => app.staff.suspend(actor, false)],
    [() => c.owner.deleteSpace(c.space)],
  ]) {
    expect([await inboxOf(me), await unreadOf(me)]).toEqual([[`${type} by ${actor.handle}`], 1]);
    await hide();
    expect(await inboxOf(me)).toEqual([]);
    await reveal?.();
  }
});

test.each([
  ['SPACE_INVITED', 'is accepted', (c) => c.ask()],
  ['SPACE_INVITED', 'is declined', (c) => c.leave()],
  ['SPACE_INVITED', 'gives way to a ban', (c) => c.set(c.owner, 'BANNED')()],
  ['SPACE_INVITED', 'has lost its inviter', (c) => c.owner.deleteAccount()],
  ['SPACE_REQUESTED', 'is accepted', (c) => c.set(c.owner, 'MEMBER')()],
  ['SPACE_REQUESTED', 'is withdrawn', (c) => c.leave()],
  [
    'SPACE_REQUESTED',
    'is for a former moderator',
    (c) => c.owner.setMembership(c.space, c.moderator, { role: 'MEMBER' }),
  ],
  ['SPACE_ACCEPTED', 'is for a former member', (c) => c.set(c.owner, 'NONE')()],
])('%s leaves at once when it %s', async (type, _when, end) => {
  const c = await club();
  const [steps, me] = MAKING[type](c);
  await inTurn(app, ...steps);
  await app.pauseWorkers();
  expect(await inboxOf(me)).toHaveLength(1);
  await end(c);
  expect(await inboxOf(me)).toEqual([]);
});

test('a request notifies each moderator and owner once, however often it is repeated', async () => {
  const { owner, moderator, member, guest, ask, leave } = await club();
  const notified = (await notificationsOf(ask, leave, ask, leave, ask)).map(({ userId }) => userId);
  expect(notified.toSorted()).toEqual([owner.id, moderator.id].toSorted());
  expect([await inboxOf(owner), await inboxOf(member)]).toEqual([[`SPACE_REQUESTED by ${guest.handle}`], []]);
  expect(await markRead(owner)).toBe(0);
});

test("a repeated invitation notifies once, and another's does not bring it back", async () => {
  const { owner, moderator, guest, set, leave } = await club();
  expect(await notificationsOf(set(owner, 'INVITED'), leave, set(owner, 'INVITED'))).toHaveLength(1);
  expect(await inboxOf(guest)).toEqual([`SPACE_INVITED by ${owner.handle}`]);
  await inTurn(app, leave, set(moderator, 'INVITED'));
  expect(await inboxOf(guest)).toEqual([`SPACE_INVITED by ${moderator.handle}`]);
});

test('an acceptance outlasts a new role, and does not come back with a later membership', async () => {
  const { space, owner, guest, set, ask, leave } = await club();
  await inTurn(app, ask, set(owner, 'MEMBER'), () =>
    owner.setMembership(space, guest, { role: 'MODERATOR' }),
  );
  expect(await inboxOf(guest)).toEqual([`SPACE_ACCEPTED by ${owner.handle}`]);
  await inTurn(app, leave, set(owner, 'INVITED'), ask);
  expect(await inboxOf(guest)).toEqual([]);
  await inTurn(app, leave, ask, set(owner, 'MEMBER'));
  expect([await inboxOf(guest), await unreadOf(guest)]).toEqual([[`SPACE_ACCEPTED by ${owner.handle}`], 1]);
});

test('one who lets themselves in, or is put in by staff, was not accepted', async () => {
  const { space, owner, member, guest, ask } = await club();
  await inTurn(app, ask, () => owner.updateSpace(space, { joining: 'OPEN' }), ask);
  expect([await inboxOf(guest), await inboxOf(member)]).toEqual([[], []]);
});

test('what the backend does notifies with no actor, and with the key', async () => {
  const [space] = await upsertSpaces(app.staff, [{ key: 'club:1', space: { name: 'A club' } }]);
  const [invited, asker] = await app.signUpAll('invited', 'asker');
  const events = await notificationsOf(
    () => app.staff.setMembership(space, invited, { state: 'INVITED' }),
    () => asker.join(space),
    () => app.staff.setMembership(space, asker, { state: 'MEMBER' }),
  );
  expect(events).toMatchObject([
    { detail: 'SPACE_INVITED', userId: invited.id, targetId: null, spaceKey: 'club:1' },
    { detail: 'SPACE_ACCEPTED', userId: asker.id, targetId: null, spaceKey: 'club:1' },
  ]);
  expect([await inboxOf(invited), await inboxOf(asker)]).toEqual([
    ['SPACE_INVITED by nobody'],
    ['SPACE_ACCEPTED by nobody'],
  ]);
});

test('a secret space is named only while the invitation is open', async () => {
  const { owner, moderator, guest, set, leave } = await club(SECRET);
  const stream = open('SSE', guest, `subscription { inboxItemAdded { node { id ${ITEM} } } }`);
  await expect.poll(() => app.metric('fanline_inbox_listeners')).toBe(1);
  await app.pauseWorkers();
  await set(moderator, 'INVITED')().then(set(moderator, 'NONE'));
  await app.startWorkers();
  expect(await notificationsOf(set(owner, 'INVITED'))).toHaveLength(1);
  await expect
    .poll(() => stream.results.map(({ data }) => data.inboxItemAdded.node))
    .toMatchObject([{ actors: [{ handle: owner.handle }], space: { name: 'A space', memberCount: 3 } }]);
  expect(await app.sql('SELECT FROM inbox_items WHERE user_id = $1 AND ring <> 0', guest.rowId)).toHaveLength(
    1,
  );
  await leave();
  const { id } = stream.results[0].data.inboxItemAdded.node;
  expect(await guest.ask(`{ inboxEdge(id: "${id}") { node { ${ITEM} } } }`)).toEqual({ inboxEdge: null });
});

test('a request reaches ten moderators at once, and all the others from the sweep lane', async () => {
  const [space, owner, ...others] = await spaceWith(app, {}, ...Array(23).fill('moderator'));
  for (const [at, other] of others.entries())
    await app.staff.setMembership(space, other, { role: at < 11 ? 'OWNER' : 'MODERATOR' });
  const guest = await app.signUp('guest');
  await app.pauseWorkers();
  await guest.join(space);
  const [event] = await app.platform.db.query({
    text: 'SELECT kind, lane, position, user_id AS "userId", payload AS data, created_at AS "createdAt" FROM outbox',
  });
  expect(await fillInboxes.handle(app.platform, [event])).toMatchObject([{ lane: 'sweep' }]);
  const countsOf = () => Promise.all([owner, ...others].map(unreadOf));
  expect((await countsOf()).filter((count) => count === 1)).toHaveLength(10);
  await inTurn(app, () => app.startWorkers());
  expect(await countsOf()).toEqual(Array(24).fill(1));
});

test('erasing an account removes its items about spaces', async () => {
  const { owner, guest, set } = await club();
  await inTurn(app, set(owner, 'INVITED'), () => guest.deleteAccount());
  for (const table of ['inbox_items', 'inbox_rings'])
    expect(await app.sql(`SELECT FROM ${table} WHERE user_id = $1`, guest.rowId)).toEqual([]);
});
