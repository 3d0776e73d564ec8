import { expect, test } from 'vitest';
import { startApp, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { OPEN_CLUB, outcomeOf, PAGE, SECRET, spaceWith, upsertSpaces } from '../support/spaces.ts';

const app = useApp();

const create = (client, input, clientId) =>
  client.ask(
    'mutation ($input: SpaceInput!, $clientId: String) { createSpace(input: $input, clientId: $clientId) { space { id } } }',
    { input, clientId },
  );
const names = async (client, selection) =>
  (await client.edges(selection, 'node { name }', 2)).map(({ node }) => node.name);

test('a new space is a club that its maker owns', async () => {
  const [space, owner] = await spaceWith(app, { about: 'We run', data: { city: 'Oslo' }, avatarId: 'a.png' });
  const fields = `key kind about data avatar { mediaId } reading posting joining isListed memberCount postCount
    membership { state role inHomeFeed canPost }`;
  expect(await owner.viewSpace(space, fields)).toEqual({
    key: null,
    kind: 'space',
    about: 'We run',
    data: { city: 'Oslo' },
    avatar: { mediaId: 'a.png' },
    reading: 'MEMBERS',
    posting: 'MEMBERS',
    joining: 'REQUEST',
    isListed: false,
    memberCount: 1,
    postCount: 0,
    membership: { state: 'MEMBER', role: 'OWNER', inHomeFeed: true, canPost: true },
  });
  const closed =
    'name postCount membership { id } members { __typename } feed { __typename } pinnedPosts { id }';
  expect(await app.signedOut.viewSpace(space, closed)).toEqual({
    name: 'A space',
    postCount: null,
    membership: null,
    members: null,
    feed: null,
    pinnedPosts: null,
  });
  expect(await owner.ask(`{ node(id: "${space.id}") { ... on Space { name memberCount } } }`)).toEqual({
    node: { name: 'A space', memberCount: 1 },
  });
});

test('repeats with one clientId make one space, even at the same moment', async () => {
  const owner = await app.signUp();
  const made = await Promise.all([1, 2, 3].map(() => create(owner, { name: 'Once' }, 'c1')));
  expect(await names(owner, 'mySpaces LIST()')).toEqual(['Once']);
  expect(new Set(made.map(({ createSpace }) => createSpace.space.id)).size).toBe(1);
  expect(await outcomeOf(create(owner, { name: 'Other' }, 'c1'))).toBe('CONFLICT');
  await owner.deleteSpace(made[0].createSpace.space);
  await app.drain();
  expect(await outcomeOf(create(owner, { name: 'Once' }, 'c1'))).toBe('CONFLICT');
});

test.each([
  ['name', {}],
  ['name', { name: ' ' }],
  ['name', { name: 'two\nlines' }],
  ['kind', { name: 'x', kind: 'Club' }],
  ['about', { name: 'x', about: 'x'.repeat(2049) }],
  ['avatarId', { name: 'x', avatarId: 'https://tracker.example/a.png' }],
])('a bad %s is refused by name', async (field, input) => {
  await expect(create(await app.signUp(), input)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field });
});

test('only an owner changes a space, and a field left out stays', async () => {
  const [space, owner, moderator] = await spaceWith(app, { about: 'old', kind: 'club' }, 'moderator');
  await owner.setMembership(space, moderator, { role: 'MODERATOR' });
  expect(await outcomeOf(moderator.updateSpace(space, { name: 'Mine' }))).toBe('FORBIDDEN');
  expect(await outcomeOf(moderator.deleteSpace(space))).toBe('FORBIDDEN');
  await owner.updateSpace(space, { name: 'New', about: null });
  expect(await moderator.viewSpace(space, 'name about kind')).toEqual({
    name: 'New',
    about: null,
    kind: 'club',
  });
});

test('a secret space answers an outsider as a missing one does', async () => {
  const [space, owner] = await spaceWith(app, SECRET);
  const [outsider, post] = [await app.signUp(), await owner.postIn(space, 'hush')];
  const tries = (it) => [
    outsider.viewSpace(it),
    outsider.ask(`{ node(id: "${it.id}") { id } }`),
    outsider.join(it),
    outsider.leave(it),
    outsider.updateSpace(it, { name: 'x' }),
    outsider.deleteSpace(it),
    outsider.setMembership(it, outsider, { state: 'NONE' }),
    outsider.setMembership(it, owner, { state: 'BANNED' }),
    outsider.postIn(it, 'x'),
    outsider.takeOut(it, post),
    outsider.pin(post, it),
  ];
  const answers = (it) =>
    Promise.all(tries(it).map((asking) => asking.catch(({ code, message }) => ({ code, message }))));
  const missing = await answers({ id: 's1' });
  expect(await answers(space)).toEqual(missing);
  await owner.setMembership(space, outsider, { state: 'INVITED' });
  expect(await outsider.viewSpace(space, 'name postCount')).toEqual({ name: 'A space', postCount: null });
  await owner.deleteSpace(space);
  expect(await answers(space)).toEqual(missing);
});

test('a space for members cannot be opened once it has posts', async () => {
  const [space, owner] = await spaceWith(app, PAGE);
  await owner.updateSpace(space, { reading: 'MEMBERS', joining: 'REQUEST' });
  await owner.updateSpace(space, { joining: 'OPEN' });
  await owner.updateSpace(space, { joining: 'INVITE' });
  await owner.postIn(space, 'for us');
  for (const client of [owner, app.staff])
    for (const change of [{ reading: 'EVERYONE' }, { joining: 'OPEN' }])
      await expect(client.updateSpace(space, change)).rejects.toMatchObject({
        code: 'FORBIDDEN',
        field: Object.keys(change)[0],
      });
  expect(await owner.updateSpace(space, { joining: 'REQUEST' }, 'joining')).toEqual({ joining: 'REQUEST' });
});

test('a first post that races with opening its space is never for members and open to all', async () => {
  for (let round = 0; round < 10; round++) {
    const [space, owner, member] = await spaceWith(app, {}, 'member');
    const opening = outcomeOf(owner.updateSpace(space, { reading: 'EVERYONE' }));
    const post = await member.postIn(space, 'first').catch(() => null);
    await opening;
    expect(post && (await app.signedOut.viewPost(post, 'audience'))?.audience).not.toBe('SPACE');
  }
});

test('the backend makes and changes spaces by key, all or none', async () => {
  const [a, b] = await upsertSpaces(app.staff, [
    { key: 'film:2', space: { name: 'Two', ...PAGE } },
    { key: 'film:1', space: { name: 'One', ...SECRET } },
  ]);
  expect([a.key, b.key]).toEqual(['film:2', 'film:1']);
  const byKey = (client) =>
    client.ask('{ spacesByKey(keys: ["film:1", "", "film:3", "film:2"]) { name memberCount } }');
  const two = { name: 'Two', memberCount: 0 };
  expect(await byKey(app.signedOut)).toEqual({ spacesByKey: [null, null, null, two] });

  const bad = [
    { key: 'film:2', space: { name: 'Changed' } },
    { key: 'film:3', space: {} },
  ];
  await expect(upsertSpaces(app.staff, bad)).rejects.toMatchObject({ field: 'spaces.1.space.name' });
  await expect(upsertSpaces(app.staff, [bad[0], bad[0]])).rejects.toMatchObject({ field: 'spaces.1.key' });
  expect(await outcomeOf(upsertSpaces(await app.signUp(), [bad[0]]))).toBe('FORBIDDEN');
  expect((await byKey(app.staff)).spacesByKey).toEqual([{ name: 'One', memberCount: 0 }, null, null, two]);

  const again = [
    { key: 'film:3', space: { name: 'Three' } },
    { key: 'film:2', space: { about: 'x' } },
  ];
  const [first, second] = await Promise.all([
    upsertSpaces(app.staff, again),
    upsertSpaces(app.staff, again.toReversed()),
  ]);
  expect(first).toEqual(second.toReversed());
  expect(first[1]).toEqual(a);
  expect((await byKey(app.signedOut)).spacesByKey[2].name).toBe('Three');

  await app.staff.deleteSpace(a);
  expect(await app.staff.ask('{ space(key: "film:2") { id } }')).toEqual({ space: null });
  expect((await upsertSpaces(app.staff, [bad[0]]))[0].id).not.toBe(a.id);
});

test('a search finds listed spaces once, by any word of their present names', async () => {
  const owner = await app.signUp();
  const listed = (name, kind) => owner.makeSpace(name, { isListed: true, kind });
  const renamed = await listed('Zebra Old');
  await Promise.all([
    listed('Zébra zebras', 'club'),
    listed('The Zebra Film', 'film'),
    owner.makeSpace('Zebra unlisted'),
  ]);
  expect((await names(app.signedOut, 'findSpaces LIST(text: "zeb")')).toSorted()).toEqual([
    'The Zebra Film',
    'Zebra Old',
    'Zébra zebras',
  ]);
  expect(await names(owner, 'findSpaces LIST(text: "ZEB", kinds: ["film"])')).toEqual(['The Zebra Film']);
  await owner.updateSpace(renamed, { kind: 'band' });
  expect(await names(owner, 'findSpaces LIST(text: "zeb", kinds: ["band", "film"])')).toEqual([
    'The Zebra Film',
    'Zebra Old',
  ]);
  await owner.updateSpace(renamed, { name: 'Okapi' });
  expect(await names(owner, 'findSpaces LIST(text: "okapi")')).toEqual(['Okapi']);
  await owner.updateSpace(renamed, { isListed: false });
  expect(await names(owner, 'findSpaces LIST(text: "okapi")')).toEqual([]);
});

test('deleting a space hides it and its SPACE posts at once, and then deletes those', async () => {
  const [space, owner, member] = await spaceWith(app, OPEN_CLUB, 'member');
  const [inside, placed] = [
    await member.postIn(space, 'inside'),
    await member.postIn(space, 'placed', { audience: 'PUBLIC' }),
  ];
  await Promise.all([owner.mark('react', inside), owner.pin(inside, space)]);
  await app.pauseWorkers();
  const late = await member.postIn(space, 'late');
  await owner.deleteSpace(space);
  for (const client of [member, app.staff]) {
    expect(await client.viewSpace(space)).toBeNull();
    expect(await client.viewPost(inside)).toBeNull();
    expect(await client.viewPost(placed, 'spaces { id }')).toEqual({ spaces: [] });
  }
  expect([await owner.wholeFeed(), await names(member, 'mySpaces LIST()')]).toEqual([[], []]);

  await app.startWorkers();
  await app.drain();
  const left = await app.sql(
    'SELECT text FROM posts WHERE author_id = $1 AND deleted_at IS NULL',
    member.rowId,
  );
  expect([left, await member.viewPost(late)]).toEqual([[{ text: 'placed' }], null]);
  const id = space.id.slice(1);
  for (const rows of [
    'memberships WHERE space_id = $1 AND state <> 0',
    'space_scores WHERE space_id = $1',
    'pins WHERE owner_id = $1',
  ])
    expect(await app.sql(`SELECT FROM ${rows}`, id)).toEqual([]);
  expect(await outcomeOf(owner.deleteSpace(space))).toBe('ok');
  expect(await outcomeOf(member.deleteSpace(space))).toBe('NOT_FOUND');
  expect(await differencesIn(app)).toEqual([]);
});

test('the audit finds and mends each table of a space that is newer than every account', async () => {
  const [space, owner] = await spaceWith(app, PAGE);
  await owner.mark('react', await owner.postIn(space, 'liked'));
  await app.drain();
  const kindsAfter = async (...changes) => {
    for (const change of changes) await app.sql(`${change} WHERE space_id = $1`, space.id.slice(1));
    const found = await differencesIn(app, { repair: true, runSize: 7 });
    expect(await differencesIn(app)).toEqual([]);
    return found.map(({ kind }) => kind).toSorted();
  };
  expect(
    await kindsAfter(
      'UPDATE space_member_counts SET count = 7',
      'UPDATE space_post_counts SET count = 7',
      'DELETE FROM space_scores',
    ),
  ).toEqual(['member-count', 'placement-count', 'score']);
  expect(
    await kindsAfter(
      'DELETE FROM space_members',
      'DELETE FROM space_member_counts',
      'DELETE FROM space_posts',
      'DELETE FROM space_post_counts',
    ),
  ).toEqual(['member-index', 'placement-index']);
  expect(await kindsAfter(`UPDATE space_posts SET kind = 'other'`)).toEqual(['placement-index']);
  expect(await owner.viewSpace(space, 'memberCount postCount')).toEqual({ memberCount: 1, postCount: 1 });
});

test('making, joining and inviting have rate limits, which spare a repeat', async () => {
  const own = await startApp({
    RATE_LIMITS: 'on',
    SPACES_PER_DAY: '2',
    JOINS_PER_HOUR: '1',
    INVITATIONS_PER_DAY: '1',
  });
  const [owner, one, two] = await own.signUpAll('owner', 'one', 'two');
  const [a, b] = [
    await owner.makeSpace('a', PAGE),
    (await create(owner, { name: 'b' }, 'b')).createSpace.space,
  ];
  const invite = (other) => owner.setMembership(b, other, { state: 'INVITED' });
  const steps = [
    [() => create(owner, { name: 'b' }, 'b'), 'ok'],
    [() => owner.makeSpace('c'), 'RATE_LIMITED'],
    [() => one.join(a), 'ok'],
    [() => one.join(a), 'ok'],
    [() => one.join(b), 'RATE_LIMITED'],
    [() => one.join(a, false), 'ok'],
    [() => one.leave(a), 'ok'],
    [() => invite(one), 'ok'],
    [() => invite(one), 'ok'],
    [() => invite(two), 'RATE_LIMITED'],
  ];
  for (const [step, outcome] of steps) expect(await outcomeOf(step()), String(step)).toBe(outcome);
});

test('with BACKEND_ONLY=createSpace, the backend makes a space for a person', async () => {
  const own = await startApp({ BACKEND_ONLY: 'createSpace' }, { workers: false });
  const owner = await own.signUp();
  expect(await outcomeOf(owner.makeSpace('Mine'))).toBe('FORBIDDEN');
  const space = await own.backendFor(owner).makeSpace('Mine');
  expect(await owner.viewSpace(space, 'membership { role }')).toEqual({ membership: { role: 'OWNER' } });
});
