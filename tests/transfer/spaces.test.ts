import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withConnection } from '@fanline/platform';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofSpace } from '../support/client.ts';
import { OPEN_CLUB, outcomeOf, spaceWith } from '../support/spaces.ts';
import { faultsIn, folderWith, load, spaceOf } from './files.ts';
import { emptyTables, everyRow } from './tables.ts';

const app = useApp();
beforeEach(() => emptyTables(app).then(() => {}));
afterEach(async () => expect(await app.drain().then(() => differencesIn(app))).toEqual([]));

const SYNC = { sync: true, force: true };
const SETTINGS = 'reading posting joining isListed';
const OPEN = 'key,name,reading,posting,joining,is_listed\nclub,Club,everyone,everyone,open,true';
const membershipOf = async (user, space) =>
  (await user.viewSpace(space, 'membership { state role }')).membership;
const many = (count, row) => Array.from({ length: count }, (_, n) => row(n)).join('\n');

test('a space with no settings is closed, and is in the map of ids', async () => {
  const idMap = join(await folderWith(), 'ids.csv');
  await load(app, 'spaces', 'id,title,reading\n7,Run club,', { idMap });
  const { id, ...settings } = await spaceOf(app, '7', `id ${SETTINGS}`);
  expect(settings).toEqual({ reading: 'MEMBERS', posting: 'MEMBERS', joining: 'REQUEST', isListed: false });
  expect(await readFile(idMap, 'utf8')).toContain(`space,7,,${id}`);
});

test('a setting that cannot be read, or a second row that differs, keeps the whole space out', async () => {
  const file = 'key,name,reading\na,A,closed\na,A,everyone\nb,B,everyone\nb,B,members\nc,,\n,D,';
  expect(await faultsIn(app, 'spaces', file)).toEqual([
    'line 2: reading must be EVERYONE or MEMBERS, not "closed"',
    'line 7: key is missing',
    'line 5: line 4 has the same key and other content',
    'line 6: name must be given for a new space',
    'line 3: another row of this space is bad',
    'line 4: another row of this space is bad',
  ]);
  expect((await load(app, 'spaces', 'key,name,reading,geheim\na,A,everyone,ja')).error).toContain('geheim');
  expect(await app.sql('SELECT FROM spaces')).toEqual([]);
});

test('only --sync opens a space, and not one for members that has had posts', async () => {
  await load(app, 'spaces', 'key,name\nclub,Club');
  const closed = await spaceOf(app, 'club', SETTINGS);
  expect((await load(app, 'spaces', OPEN)).tally).toMatchObject({ updated: 0, 'left closed': 1 });
  expect(await spaceOf(app, 'club', SETTINGS)).toEqual(closed);
  expect((await load(app, 'spaces', OPEN, SYNC)).tally).toMatchObject({ updated: 1, opened: 1 });
  await load(app, 'spaces', 'key,reading,joining\nclub,members,invite');
  await load(app, 'posts', 'author,created_at,text,space\nann,2020-01-01,inside,club');
  for (const [column, value] of Object.entries({ reading: 'everyone', joining: 'open' }))
    expect(await faultsIn(app, 'spaces', `key,${column}\nclub,${value}`, SYNC)).toEqual([
      `line 2: ${column} cannot be opened to everyone once a space for members has had posts; keep the stored value in the file`,
    ]);
  expect(await spaceOf(app, 'club', 'reading joining')).toEqual({ reading: 'MEMBERS', joining: 'INVITE' });
});

test('--sync deletes a space that the file lacks, with its own posts and members, and frees its key', async () => {
  await load(app, 'spaces', 'key,name\nclub,Club');
  await load(app, 'members', 'user,space\nann,club');
  await load(
    app,
    'posts',
    'author,created_at,text,space,audience\nann,2020-01-01,inside,club,\nann,2020-01-02,out,club,public',
  );
  const before = await app.drain().then(() => everyRow(app));
  await load(app, 'spaces', 'key,name', { ...SYNC, dryRun: true });
  expect(await everyRow(app)).toEqual(before);
  await load(app, 'spaces', 'key,name', SYNC).then(() => app.drain());
  expect(await app.sql('SELECT text FROM posts WHERE deleted_at IS NULL')).toEqual([{ text: 'out' }]);
  expect(await app.sql('SELECT FROM memberships WHERE state <> 0')).toEqual([]);
  expect((await load(app, 'spaces', 'key,name\nclub,Another')).tally.imported).toBe(1);
});

test("a change of a space waits for an import that has locked it, and then sees that import's posts", async () => {
  const [club, owner] = await spaceWith(app, {});
  await withConnection(app.config, async (importer) => {
    await importer.query('BEGIN; UPDATE spaces SET has_posts = true');
    const opening = outcomeOf(owner.updateSpace(club, OPEN_CLUB));
    const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND query LIKE '%spaces%' AND query ~ 'UPDATE' AND state = 'active' AND pid <> pg_backend_pid()`;
    await expect.poll(async () => (await app.sql(waiting)).length).toBeGreaterThan(0);
    await importer.query('COMMIT');
    expect(await opening).toBe('FORBIDDEN');
  });
});

test('imported members and tags reach a home feed that has been read, and a sync takes them away', async () => {
  const [club, owner] = await spaceWith(app, {});
  const me = await app.signUp('me');
  await owner.postIn(club, 'inside');
  await owner.post('#tea').then(() => app.drain());
  const feedAfter = (...file) => load(app, ...file).then(() => me.entries('feed LIST()'));
  await me.followTag('other');
  expect(await me.entries('feed LIST()')).toEqual([]);
  expect(await feedAfter('members', `user,space\n${me.subject},${club.id}`)).toEqual(['inside']);
  expect(await feedAfter('followed_tags', '#Tea', { as: me.subject })).toEqual(['#tea', 'inside']);
  expect(await feedAfter('members', `user,space\n${owner.subject},${club.id}`, SYNC)).toEqual(['#tea']);
  expect(await feedAfter('followed_tags', 'user,tag', SYNC)).toEqual([]);
});

test('a ban outweighs another row of the account, and is kept despite a bad cell', async () => {
  const [club, , me] = await spaceWith(app, {}, 'me');
  const rows = ['member,member,2020-01-01', 'banned,boss,soon'].map(
    (cells) => `${me.subject},${club.id},${cells}`,
  );
  await load(app, 'members', ['user,space,state,role,created_at', ...rows].join('\n'));
  expect(await membershipOf(me, club)).toEqual({ state: 'BANNED', role: null });
});

test('without --sync, a file lifts no ban, accepts no request, raises no role and brings nobody back', async () => {
  const [club, owner, ...people] = await spaceWith(app, {}, 'banned', 'asker', 'left', 'plain');
  await owner.setMembership(club, people[0], { state: 'BANNED' });
  await people[1].leave(club).then(() => people[1].join(club));
  await people[2].leave(club);
  const file = [
    'user,space,state,role',
    ...people.map(({ subject }) => `${subject},${club.id},member,owner`),
  ];
  const memberships = () => Promise.all(people.map((person) => membershipOf(person, club)));
  const before = await memberships();
  expect((await load(app, 'members', file.join('\n'))).tally).toMatchObject({
    'left unchanged': 3,
    'ended here and not brought back': 1,
    'repeats skipped': 0,
  });
  expect(await memberships()).toEqual(before);
  await load(app, 'members', file.join('\n'), SYNC);
  expect(await memberships()).toEqual(Array(4).fill({ state: 'MEMBER', role: 'OWNER' }));
});

test('nobody gets into a club by a row that may mean otherwise', async () => {
  await load(app, 'spaces', 'key,name\nclub,Club');
  expect((await load(app, 'members', 'user,space,genehmigt\nann,club,nein')).error).toContain('genehmigt');
  expect(
    await faultsIn(
      app,
      'members',
      'user,space,role,state\nann,club,admin,member\nann,clb,,\nann,club,member',
    ),
  ).toEqual([
    expect.stringContaining('line 2: role must be'),
    expect.stringMatching(/line 4: .*state/),
    expect.stringContaining('line 3: space "clb" names no space'),
  ]);
  const me = await app.signUp('me');
  await load(app, 'members', 'space\nclub', { as: me.subject });
  expect(await app.sql('SELECT state FROM memberships')).toEqual([{ state: 1 }]);
});

test('a space with no key passes to its moderator, and to the next who joins once nobody is left', async () => {
  const [club, owner, member, mod] = await spaceWith(app, OPEN_CLUB, 'member', 'mod');
  const file = `user,space,role\n${member.subject},${club.id},member\n${mod.subject},${club.id},moderator`;
  await load(app, 'members', file, SYNC);
  expect(await membershipOf(mod, club)).toEqual({ state: 'MEMBER', role: 'OWNER' });
  expect((await load(app, 'members', file, SYNC)).tally).toMatchObject({ updated: 0, 'repeats skipped': 2 });
  await load(app, 'members', `user,space,state\n${mod.subject},${club.id},banned`);
  expect(await membershipOf(member, club)).toEqual({ state: 'MEMBER', role: 'OWNER' });
  await load(app, 'members', 'user,space', SYNC);
  expect(await owner.join(club)).toEqual({ state: 'MEMBER', role: 'OWNER' });
});

test('an account that --sync deletes is still banned when it signs up again', async () => {
  const [club, owner, foe] = await spaceWith(app, OPEN_CLUB, 'foe');
  await owner.setMembership(club, foe, { state: 'BANNED' });
  await load(app, 'users', `subject\n${owner.subject}`, SYNC).then(() => app.drain());
  const again = await app.signIn(foe.subject);
  await again.ask('mutation { createAccount(input: { handle: "again" }) { user { id } } }');
  expect(await outcomeOf(again.join(club))).toBe('FORBIDDEN');
  expect(await owner.people(ofSpace(club, 'members', 'state: BANNED'))).toEqual(['again']);
});

test('rows beyond 1,000 spaces or 100 tags are bad, but a ban takes no room', async () => {
  const [, me] = await spaceWith(app, {});
  await me.followTag('old');
  await load(app, 'spaces', `key,name\n${many(1001, (n) => `k${n},Space`)}`);
  const members = `user,space,state\n${many(1001, (n) => `${me.subject},k${n},${n ? 'requested' : 'banned'}`)}`;
  expect(await faultsIn(app, 'members', members)).toEqual([
    'line 1002: the account would be in more than 1000 spaces, requests included',
  ]);
  expect(
    await faultsIn(app, 'followed_tags', `tag\ntwo words\n${many(100, (n) => `t${n}`)}\nOLD`, {
      as: me.subject,
    }),
  ).toEqual([
    expect.stringContaining('line 2: tag must be a tag'),
    'line 102: the account would follow more than 100 tags',
  ]);
  expect((await me.ask('{ followedTags }')).followedTags).toHaveLength(100);
});

test('no file makes a member of someone whom it may have banned', async () => {
  await load(app, 'spaces', 'key,name\nclub,Club');
  const faults = [
    ['user,space\neve,club', { name: 'group_bans.csv' }, "the file's name"],
    ['user,space,banned_at\neve,club,2020-01-01', {}, 'write banned in a column state'],
    ['user,space,left_at\neve,club,2020-01-01', {}, 'may hide the row'],
    ['user,space,state\neve,club,active\neve,club,blocked', {}, 'another row of this account'],
  ];
  for (const [file, options, cause] of faults)
    expect(String(await faultsIn(app, 'members', file, options))).toContain(cause);
  expect(await app.sql('SELECT FROM memberships')).toEqual([]);
});

test('--sync takes an empty role away, and counts the bans that it lifts', async () => {
  await load(app, 'spaces', 'key,name\nclub,Club');
  await load(app, 'members', 'user,space,state,role\nann,club,,moderator\neve,club,banned,');
  const [ann, club] = [await app.signInExisting('ann'), await spaceOf(app, 'club')];
  await load(app, 'members', 'user,space,state\nann,club,\neve,club,', SYNC);
  expect((await membershipOf(ann, club)).role).toBe('MODERATOR');
  expect((await load(app, 'members', 'user,space,role\nann,club,', SYNC)).tally).toMatchObject({
    updated: 1,
    'bans lifted': 1,
  });
  expect((await membershipOf(ann, club)).role).toBe('MEMBER');
});

test("one person's own list joins as they could themselves, and lifts no ban", async () => {
  await load(app, 'spaces', 'key,name,joining\nopen,A,open\nclub,B,request\nsecret,C,invite\nbarred,D,open');
  await load(app, 'members', 'user,space,state\nann,barred,banned');
  const file = 'space,state,role\nopen,,\nclub,member,\nsecret,,';
  expect(await faultsIn(app, 'members', 'space,role\nclub,owner', { as: 'ann' })).toEqual([
    expect.stringContaining('only ask to join'),
  ]);
  expect(await faultsIn(app, 'members', file, { as: 'ann' })).toEqual([
    expect.stringContaining('only by invitation'),
  ]);
  await load(app, 'members', 'space\nopen\nclub', { as: 'ann', ...SYNC });
  const ann = await app.signInExisting('ann');
  const stateIn = async (key) => (await membershipOf(ann, await spaceOf(app, key))).state;
  expect(await Promise.all(['open', 'club', 'barred'].map(stateIn))).toEqual([
    'MEMBER',
    'REQUESTED',
    'BANNED',
  ]);
});

test('every row of a table of comments may have the audience SPACE, and closing a space tells of its other posts', async () => {
  await load(app, 'spaces', OPEN);
  const header = 'id,author,created_at,text,spaces,audience,reply_to';
  const rows = [
    'c1,ann,2020-01-01,comment,club,space,',
    'c2,bob,2020-01-02,answer,club,space,c1',
    'r1,ann,2020-01-03,review,club,,',
  ];
  const faults = await faultsIn(
    app,
    'posts',
    [header, ...rows, 'c3,bob,2020-01-04,secret,club,space,r1'].join('\n'),
  );
  expect(faults).toEqual([expect.stringContaining("line 5: a reply's audience")]);
  expect((await load(app, 'posts', [header, ...rows].join('\n'), SYNC)).tally).toMatchObject({
    imported: 0,
    updated: 0,
  });
  expect(String((await load(app, 'spaces', 'key,reading\nclub,members', SYNC)).printed)).toContain(
    'stay as visible',
  );
  const bob = await app.signInExisting('bob');
  expect(
    await app.signedOut.entries(`user(id: "${bob.id}") { posts LIST(spaces: true, replies: true) }`),
  ).toEqual([]);
});
