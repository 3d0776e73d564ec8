import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofSpace } from '../support/client.ts';
import { hold, untilWaiting } from '../support/locks.ts';
import { OPEN_CLUB, outcomeOf, PAGE, SECRET, spaceWith, upsertSpaces } from '../support/spaces.ts';

const app = useApp();

const [NONE, MEMBER] = [
  { state: 'NONE', role: null },
  { state: 'MEMBER', role: 'MEMBER' },
];
const handles = (...clients) => clients.map(({ handle }) => handle);
const members = (client, space, args) => client.people(ofSpace(space, 'members', args), 2);
const membershipOf = async (client, space) =>
  (await client.viewSpace(space, 'membership { state role }')).membership;
const mine = async (client, args = '') =>
  (await client.edges(`mySpaces LIST(${args})`, 'node { id }', 2)).map(({ node }) => node.id);

test('a request waits for a moderator, who sees the acceptance at once', async () => {
  const [space, owner, member] = await spaceWith(app, {}, 'member');
  const asker = await app.signUp('asker');
  expect(await asker.join(space, false)).toEqual({ state: 'REQUESTED', role: null });
  expect(await mine(asker, 'state: REQUESTED')).toEqual([space.id]);
  await app.pauseWorkers();
  expect(await members(owner, space, 'state: REQUESTED')).toEqual(handles(asker));
  for (const [client, args] of [
    [asker, ''],
    [member, '(state: REQUESTED)'],
  ])
    expect(await client.viewSpace(space, `members${args} { __typename }`)).toEqual({ members: null });
  expect(await outcomeOf(member.setMembership(space, asker, { state: 'MEMBER' }))).toBe('FORBIDDEN');

  await owner.setMembership(space, asker, { state: 'MEMBER' });
  expect(await members(owner, space)).toEqual(handles(asker, member, owner));
  expect(await members(owner, space, 'state: REQUESTED')).toEqual([]);
  expect(await asker.viewSpace(space, 'memberCount membership { inHomeFeed }')).toEqual({
    memberCount: 3,
    membership: { inHomeFeed: false },
  });
});

test("one's own joining and leaving show at once in the count and the list", async () => {
  const [space, owner] = await spaceWith(app, OPEN_CLUB);
  const joiner = await app.signUp('joiner');
  await app.pauseWorkers();
  expect(await joiner.join(space)).toEqual(MEMBER);
  expect(await joiner.viewSpace(space, 'memberCount')).toEqual({ memberCount: 2 });
  expect(await members(joiner, space)).toEqual(handles(joiner, owner));
  expect(await joiner.leave(space)).toEqual(NONE);
  expect(await joiner.viewSpace(space, 'memberCount')).toEqual({ memberCount: 1 });
});

test('an invitation makes a member only when it is accepted', async () => {
  const [space, owner] = await spaceWith(app, { ...SECRET, isListed: true });
  const [guest, decliner] = await app.signUpAll('guest', 'decliner');
  expect(await outcomeOf(guest.join(space))).toBe('FORBIDDEN');
  for (const other of [guest, decliner]) await owner.setMembership(space, other, { state: 'INVITED' });
  expect(await outcomeOf(owner.setMembership(space, guest, { state: 'MEMBER' }))).toBe('FORBIDDEN');
  expect(await mine(guest, 'state: INVITED')).toEqual([space.id]);
  expect([await guest.join(space), await decliner.leave(space)]).toEqual([MEMBER, NONE]);
  await owner.setMembership(space, guest, { state: 'INVITED' });
  expect(await membershipOf(guest, space)).toEqual(MEMBER);
  expect(await outcomeOf(decliner.join(space))).toBe('FORBIDDEN');
});

test('nobody is invited by someone whom they block', async () => {
  const [space, owner] = await spaceWith(app, SECRET);
  const blocker = await app.signUp();
  await blocker.act('block', owner);
  expect(await outcomeOf(owner.setMembership(space, blocker, { state: 'INVITED' }))).toBe('FORBIDDEN');
  expect(await mine(blocker, 'state: INVITED')).toEqual([]);
});

test('nobody acts on an equal or higher role, and only owners give roles', async () => {
  const [space, owner, second, moderator, peer, member] = await spaceWith(
    app,
    {},
    'second',
    'moderator',
    'peer',
    'member',
  );
  const steps = [
    [owner, second, { role: 'OWNER' }, 'ok'],
    [owner, second, { role: 'OWNER' }, 'ok'],
    [owner, moderator, { role: 'MODERATOR' }, 'ok'],
    [owner, peer, { role: 'MODERATOR' }, 'ok'],
    [owner, second, { role: 'MEMBER' }, 'FORBIDDEN'],
    [moderator, owner, { state: 'BANNED' }, 'FORBIDDEN'],
    [moderator, peer, { state: 'NONE' }, 'FORBIDDEN'],
    [moderator, member, { role: 'MODERATOR' }, 'FORBIDDEN'],
    [moderator, moderator, { role: 'OWNER' }, 'FORBIDDEN'],
    [member, member, { role: 'MODERATOR' }, 'FORBIDDEN'],
    [member, owner, { role: 'OWNER' }, 'FORBIDDEN'],
    [owner, member, {}, 'BAD_USER_INPUT'],
    [owner, member, { state: 'REQUESTED' }, 'BAD_USER_INPUT'],
    [owner, member, { state: 'BANNED', role: 'MEMBER' }, 'BAD_USER_INPUT'],
    [peer, peer, { role: 'MEMBER' }, 'ok'],
    [peer, peer, { role: 'MEMBER' }, 'ok'],
    [moderator, member, { state: 'NONE' }, 'ok'],
    [app.staff, second, { role: 'MODERATOR' }, 'ok'],
  ];
  for (const [at, [actor, other, change, outcome]] of steps.entries())
    expect(await outcomeOf(actor.setMembership(space, other, change)), `step ${at}`).toBe(outcome);
  const roles = await peer.edges(ofSpace(space, 'members'), 'role');
  expect(roles.map(({ role }) => role)).toEqual(['MEMBER', 'MODERATOR', 'MODERATOR', 'OWNER']);
  expect(await members(peer, space, 'role: MODERATOR')).toEqual(handles(moderator, second));
});

test('a block hides a member from the list, except from moderators', async () => {
  const [space, owner, one, two] = await spaceWith(app, {}, 'one', 'two');
  await Promise.all([two.act('block', one), two.act('block', owner)]);
  expect(await members(one, space)).toEqual(handles(one, owner));
  expect(await members(owner, space)).toEqual(handles(two, one, owner));
});

test('the longest-serving moderator, or else member, takes over from the last owner', async () => {
  const [space, owner, early, moderator, late] = await spaceWith(
    app,
    OPEN_CLUB,
    'early',
    'moderator',
    'late',
  );
  await owner.setMembership(space, moderator, { role: 'MODERATOR' });
  await owner.leave(space);
  expect(await members(app.staff, space, 'role: OWNER')).toEqual(handles(moderator));
  await moderator.deleteAccount();
  await app.drain();
  expect(await members(app.staff, space, 'role: OWNER')).toEqual(handles(early));
  await early.setMembership(space, early, { role: 'MEMBER' });
  expect(await members(app.staff, space, 'role: OWNER')).toEqual(handles(late));
  await early.leave(space);
  expect(await outcomeOf(late.setMembership(space, late, { role: 'MEMBER' }))).toBe('FORBIDDEN');
  await late.leave(space);
  expect([await owner.join(space), await late.join(space)]).toEqual([
    { state: 'MEMBER', role: 'OWNER' },
    MEMBER,
  ]);
});

test('nobody takes over a space that the backend made', async () => {
  const [space] = await upsertSpaces(app.staff, [{ key: 'film:1', space: { name: 'A film', ...PAGE } }]);
  const [owner, fan] = await app.signUpAll('owner', 'fan');
  await app.staff.setMembership(space, owner, { state: 'MEMBER', role: 'OWNER' });
  await fan.join(space);
  await owner.leave(space);
  expect(await membershipOf(fan, space)).toEqual(MEMBER);
});

test('a space whose only member is erased loses what they wrote about it', async () => {
  const [space, owner] = await spaceWith(app, { about: 'my words', isListed: true, data: { mine: 1 } });
  await owner.deleteAccount();
  await app.drain();
  expect(await app.staff.viewSpace(space, 'name about data isListed')).toEqual({
    name: space.id,
    about: null,
    data: null,
    isListed: false,
  });
});

const demote = (space, actor, other) => actor.setMembership(space, other, { role: 'MEMBER' });

test.each([
  ['demote each other', (space, a, b) => [demote(space, a, b), demote(space, b, a)]],
  ['both step down', (space, a, b) => [demote(space, a, a), demote(space, b, b)]],
  ['both leave', (space, a, b) => [a.leave(space), b.leave(space)]],
  [
    'leave with the member, while another joins',
    (space, a, b, member, joiner) => [
      a.leave(space),
      b.leave(space),
      member.leave(space),
      joiner.join(space),
    ],
  ],
])('a space still has an owner when two owners %s at the same moment', async (_name, race) => {
  const joiner = await app.signUp();
  for (let round = 0; round < 5; round++) {
    const [space, a, b, member] = await spaceWith(app, OPEN_CLUB, 'b', 'member');
    await a.setMembership(space, b, { role: 'OWNER' });
    expect(await Promise.all(race(space, a, b, member, joiner).map(outcomeOf))).not.toContain('UNAVAILABLE');
    expect(await members(app.staff, space, 'role: OWNER')).not.toEqual([]);
  }
});

test('a join that is under way when the only member leaves inherits the space', async () => {
  const [[space, owner], joiner] = await Promise.all([spaceWith(app, OPEN_CLUB), app.signUp()]);
  await joiner.act('follow', owner);
  await app.drain();
  const account = await hold(app, 'SELECT FROM following_counts WHERE user_id = $1 FOR UPDATE', joiner.rowId);
  const joining = joiner.join(space);
  await untilWaiting(app);
  const leaving = owner.leave(space);
  await untilWaiting(app, 2);
  await account.release();
  await Promise.all([joining, leaving]);
  expect(await membershipOf(joiner, space)).toEqual({ state: 'MEMBER', role: 'OWNER' });
});

test('a ban outlasts leaving and a new account, until a moderator lifts it', async () => {
  const [space, owner, troll] = await spaceWith(app, PAGE, 'troll');
  await owner.setMembership(space, troll, { state: 'BANNED' });
  expect(await troll.leave(space)).toEqual({ state: 'BANNED', role: null });
  await troll.deleteAccount();
  await app.drain();
  expect(await members(owner, space, 'state: BANNED')).toEqual([]);

  await troll.ask('mutation { createAccount(input: { handle: "again" }) { user { id } } }');
  const again = await app.signInExisting(troll.subject);
  expect([await outcomeOf(again.join(space)), await outcomeOf(again.postIn(space, 'back'))]).toEqual([
    'FORBIDDEN',
    'FORBIDDEN',
  ]);
  await app.drain();
  expect(await members(owner, space, 'state: BANNED')).toEqual(['again']);
  await owner.setMembership(space, again, { state: 'NONE' });
  expect(await again.join(space)).toEqual(MEMBER);
  await app.drain();
  expect(await differencesIn(app)).toEqual([]);
});

test('an account may be in 1,000 spaces, requests included', async () => {
  const [[open], [club], joiner] = await Promise.all([
    spaceWith(app, PAGE),
    spaceWith(app, {}),
    app.signUp(),
  ]);
  const fill =
    'INSERT INTO memberships (user_id, space_id, state, role, since, version) SELECT $1, n, 2, 1, now(), 1 FROM generate_series(1, 999) AS n';
  await app.sql(fill, joiner.rowId);
  await joiner.join(club);
  expect([await outcomeOf(joiner.join(open)), await outcomeOf(joiner.makeSpace('More'))]).toEqual([
    'LIMIT_EXCEEDED',
    'LIMIT_EXCEEDED',
  ]);
  await app.staff.setMembership(club, joiner, { state: 'MEMBER' });
  expect(await mine(joiner)).toEqual([club.id]);
});
