import { afterAll, beforeAll, expect, test } from 'vitest';
import { exportAll } from '../../cli/src/transfer/export.ts';
import { filesIn } from '../../cli/src/transfer/folder.ts';
import { importFiles } from '../../cli/src/transfer/import.ts';
import { startApp, useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { CASE, casesOf, Check, MODERATION } from '../support/moderation.ts';
import { OPEN_CLUB, outcomeOf, PAGE, spaceWith } from '../support/spaces.ts';
import { contentsOf, faultsIn, folderWith, jsonLines, load } from './files.ts';
import { everyRow } from './tables.ts';

const check = await new Check().start();
afterAll(() => check.stop());
const app = useApp(check.settings);

// The last time that the API accepts.
const UNTIL = { until: '9999-12-31T23:59:59.999Z' };
let club, closed, owner, mod, ann, bob, gone, targets, rude;

// Every sort of row that moderation stores.
beforeAll(async () => {
  [club, owner, mod, ann, bob, gone] = await spaceWith(app, {}, 'mod', 'ann', 'bob', 'gone');
  await owner.setMembership(club, mod, { role: 'MODERATOR' });
  closed = await owner.makeSpace('Shut down', OPEN_CLUB);
  await ann.join(closed);
  rude = await bob.post('rude "words" \\ #tea', {
    labels: ['own'],
    replyPolicy: 'FOLLOWERS',
    isQuotable: false,
  });
  const [fine, inside, withdrawn] = [
    await ann.post('fine'),
    await ann.postIn(club, 'inside'),
    await ann.postIn(club, 'withdrawn'),
  ];
  const [held, left, deleted] = [
    await ann.post('HOLD LABEL'),
    await bob.post('HOLD too'),
    await bob.post('deleted'),
  ];
  const ofGone = await gone.post('by one who has left');
  targets = [rude, fine, inside, withdrawn, held, left, deleted, club, closed, ann, bob];

  await ann.report(rude, 'hate', 'what ann wrote');
  await gone.report(rude, 'spam', 'what gone wrote');
  for (const target of [fine, inside, ann, closed, ofGone])
    await bob.report(target, 'other', 'what bob wrote');
  await ann.takeOut(club, withdrawn);
  await app.staff.decide(fine, 'DISMISS', { message: 'unfounded' });
  await bob.report(fine, 'spam');
  await app.staff.decide(fine, 'RESTORE', { message: 'unfounded' });
  await app.staff.decide(fine, 'LABEL', { labels: ['satire'], ...UNTIL });
  await mod.takeOut(club, inside);
  await ann.appeal(inside, 'It was a joke');
  await mod.decide(inside, 'DISMISS', { message: 'It stands' });
  await ann.appeal(fine, 'It is no satire');
  await app.staff.decide(left, 'DISMISS');
  await app.staff.deletePost(deleted);
  await app.staff.decide(closed, 'REMOVE', { labels: ['shut'] });
  await app.staff.decide(club, 'LIMIT');
  await owner.appeal(club, 'It is a fine club');
  await app.staff.decide(ann, 'LIMIT', { labels: ['loud'], message: 'Rule 3' });
  await app.staff.decide(bob, 'LIMIT');
  await app.staff.decide(bob, 'SUSPEND', UNTIL);
  for (const target of [rude, ann, club]) await app.staff.setServerData(target, { verified: true });
  await app.drain();
  await app.stopWorkers();
  await gone.deleteAccount();
});

async function exported(from, subject) {
  const folder = await folderWith();
  await exportAll(from.config, folder, subject);
  const files = await contentsOf(folder);
  return {
    folder,
    files,
    rowsOf: (kind) => files[`${kind}.jsonl`].split('\n').filter(Boolean).map(JSON.parse),
  };
}

const TABLES = {
  cases: '*',
  decisions: '*',
  reports: '*',
  reported_contents: '*',
  users: 'id, suspended, limited, labels, server_data',
  spaces: 'id, moderation, labels, server_data',
  posts:
    'author_id, id, moderation, taken_out_of, reply_policy, is_quotable, labels, moderator_labels, server_data',
};

async function moderationIn(from) {
  const selects = Object.entries(TABLES).map(
    ([table, columns]) => `SELECT ${columns} FROM ${table} ${table === 'users' ? 'WHERE NOT deleted' : ''}`,
  );
  selects.push(
    'SELECT target_id, reason, sum(count) FROM report_counts GROUP BY 1, 2 HAVING sum(count) <> 0',
  );
  return Promise.all(
    selects.map((select) => from.sql(`SELECT found::text FROM (${select} OFFSET 0) AS found ORDER BY 1`)),
  );
}

test('an export restores all that moderation stores, and a second import changes nothing', async () => {
  const { folder, files } = await exported(app);
  expect(JSON.stringify(files)).not.toMatch(/what gone wrote|by one who has left/);
  await app.startWorkers().then(() => app.drain());
  const to = await startApp();
  expect(await to.cli(['import', 'all', folder])).toMatchObject({ exitCode: 0, stderr: '' });
  const stored = await moderationIn(app);
  expect(stored.map(({ length }) => length > 0)).not.toContain(false);
  expect(await moderationIn(to)).toEqual(stored);
  expect((await exported(to)).files).toEqual(files);
  expect(await differencesIn(to)).toEqual([]);
  const viewsOf = ({ staff }) =>
    Promise.all([
      casesOf(staff),
      casesOf(staff, 'isOpen: false', CASE),
      ...targets.map((target) => staff.viewNode(target, MODERATION)),
    ]);
  expect(await viewsOf(to)).toEqual(await viewsOf(app));

  const rows = await to.drain().then(() => everyRow(to));
  for (const sync of [false, true]) await importFiles(to.config, await filesIn(folder), { sync });
  expect(await to.drain().then(() => everyRow(to))).toEqual(rows);

  await to.staff.decide(rude, 'REMOVE');
  await (await to.signIn(owner.subject)).report(targets[1]);
  await to.staff.decide(targets[4], 'RESTORE');
  await to.drain();
  expect(await to.sql('SELECT user_id FROM inboxes WHERE user_id = $1', gone.id.slice(1))).toEqual([]);
  await importFiles(to.config, await filesIn(folder), { sync: true, force: true });
  expect(await to.drain().then(() => moderationIn(to))).toEqual(stored);
  expect(await differencesIn(to)).toEqual([]);
});

test("one person's export has the decisions about them and their reports, and nothing of who reported or decided", async () => {
  const [, fine, inside, , held] = targets;
  const { files, rowsOf } = await exported(app, ann.subject);
  expect(rowsOf('decisions').map(({ target, action, appeal }) => [target, action, appeal])).toEqual([
    [fine.id, 'LABEL', 'It is no satire'],
    [inside.id, 'REMOVE', 'It was a joke'],
    [inside.id, 'DISMISS', null],
    [held.id, 'HOLD', null],
    [ann.id, 'LIMIT', null],
  ]);
  expect(rowsOf('decisions').at(-1)).toEqual({
    target: ann.id,
    action: 'LIMIT',
    reason: 'spam',
    message: 'Rule 3',
    labels: ['loud'],
    until: null,
    decided_at: expect.any(String),
    in_force: true,
    appeal: null,
  });
  expect(rowsOf('reports')).toEqual([
    { target: rude.id, reason: 'hate', text: 'what ann wrote', created_at: expect.any(String) },
  ]);
  expect([rowsOf('cases'), rowsOf('reported_contents')]).toEqual([[], []]);
  expect(JSON.stringify(files)).not.toMatch(
    new RegExp(`unfounded|bob wrote|rude|Shut down|${bob.id}|${mod.id}`),
  );

  const ofOwner = await exported(app, owner.subject);
  expect(ofOwner.rowsOf('decisions')).toMatchObject([
    { target: club.id, action: 'LIMIT', appeal: 'It is a fine club' },
    { target: closed.id, action: 'REMOVE' },
  ]);
  expect(ofOwner.files['members.jsonl']).toContain('Shut down');
});

test("an appeal about a space is in no other owner's export, and its text goes with its writer", async () => {
  const own = await startApp();
  const [space, writer, other] = await spaceWith(own, PAGE, 'other');
  await writer.setMembership(space, other, { role: 'OWNER' });
  await own.staff.decide(space, 'LIMIT');
  await writer.appeal(space, 'My own words');
  expect((await exported(own, other.subject)).rowsOf('decisions')).toMatchObject([{ appeal: null }]);
  const { files } = await exported(own);
  await writer.deleteAccount().then(() => own.drain());
  expect(await own.sql('SELECT appeal, appellant_id FROM decisions')).toEqual([
    { appeal: null, appellant_id: null },
  ]);
  await load(own, 'decisions', files['decisions.jsonl'], { sync: true });
  expect(await own.sql('SELECT appeal FROM decisions')).toEqual([{ appeal: null }]);
  expect(await outcomeOf(other.appeal(space, 'Once more'))).toBe('FORBIDDEN');
});

test.for([
  ['reports', { target: 'p1' }, 'target must be the id of a post, an account or a space'],
  ['reports', { target: 'p1_2' }, 'target belongs to no account or space here'],
  ['reports', { reporter: 'ann' }, "reporter must be an account's id"],
  ['reports', { reporter: 'u1', text: 'words' }, 'reporter names no account here'],
  ['reports', { round: 2 ** 31 }, 'round must be a whole number'],
  ['reports', { reason: 'another' }, 'line 1 is the same row with other content'],
  ['reported_contents', { content: '{}' }, 'content must be the JSON text that digest was made from'],
  ['decisions', { action: 'BAN' }, 'action must be one of DISMISS'],
  ['decisions', { in_force: null }, 'in_force is missing'],
  ['decisions', { labels: ['Loud!'] }, 'labels must each be'],
  ['cases', { queue: 'mods' }, 'queue must be staff, or'],
])('a row of %s with %j is a bad row', async ([kind, change, fault]) => {
  const [row] = (await exported(app)).rowsOf(kind);
  expect(await faultsIn(app, kind, jsonLines([row, row, { ...row, ...change }]))).toEqual([
    expect.stringContaining(fault),
  ]);
});

test('a decision from another history is refused, since its end could undo a stored one', async () => {
  const [row] = (await exported(app)).rowsOf('decisions');
  expect(await faultsIn(app, 'decisions', jsonLines([{ ...row, decided_at: '2020-01-01' }]))).toEqual([
    expect.stringContaining('this database has another row in its place'),
  ]);
});

test("a sync does not bring back the text of an erased account's report", async () => {
  const rows = (await exported(app))
    .rowsOf('reports')
    .map((row) => ({ ...row, text: row.reporter === gone.id ? 'again' : row.text }));
  expect((await load(app, 'reports', jsonLines(rows), { sync: true })).tally).toMatchObject({
    updated: 0,
    'repeats skipped': rows.length,
  });
});

test('a moderator does not see a post that a sync has removed, though they once removed it themselves', async () => {
  const own = await startApp();
  const [space, keeper, author, reader] = await spaceWith(own, {}, 'author', 'reader');
  const post = await author.postIn(space, 'secret');
  await reader.report(post);
  await keeper.decide(post, 'REMOVE');
  const closedCases = () => casesOf(keeper, `spaceId: "${space.id}", isOpen: false`);
  expect(await closedCases()).toMatchObject([{ content: { text: 'secret' } }]);
  await keeper.decide(post, 'RESTORE');
  await own.drain();
  const rows = (await exported(own)).rowsOf('posts').map((row) => ({ ...row, moderation: 'REMOVED' }));
  await load(own, 'posts', jsonLines(rows), { sync: true });
  expect(await closedCases()).toMatchObject([{ content: null }]);
});
