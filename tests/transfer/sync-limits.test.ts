// What --sync must leave alone, and what an import must say that it has left alone.
import { beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { filesIn } from '../../cli/src/transfer/folder.ts';
import { importFiles } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';
import { untilWaiting } from '../support/locks.ts';
import { folderWith, load } from './files.ts';
import { emptyTables } from './tables.ts';

const app = useApp();
beforeEach(async () => {
  await app.drain();
  await emptyTables(app);
});

const SYNC = { sync: true, force: true };
const column = async (select) => (await app.sql(select)).flatMap(Object.values);
const subjects = () => column('SELECT subject FROM users WHERE NOT deleted ORDER BY 1');

test.for([
  ['mutes', 'target'],
  ['muted_words', 'text'],
])('a file of %s with no column for their end leaves it as it is', async ([kind, what]) => {
  await load(app, kind, `user,${what},until\nann,bob,2999-01-01`);
  expect((await load(app, kind, `user,${what}\nann,bob`, SYNC)).tally).toMatchObject({ updated: 0 });
  expect((await load(app, kind, `user,${what},until\nann,bob,`, SYNC)).tally).toMatchObject({ updated: 1 });
});

test('a users row that repeats a subject may be meant for a missing account, so none is deleted', async () => {
  await load(app, 'users', 'subject,handle\n1,wren\n2,otter');
  await load(app, 'users', 'subject,handle\n1,wren\n1,otter', { ...SYNC, skipInvalid: true });
  expect(await subjects()).toEqual(['1', '2']);
});

test('a sync with a users file makes no account that the next one would delete', async () => {
  const said = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => said.mockRestore());
  const folder = await folderWith({ 'users.csv': 'subject\n1\n2', 'follows.csv': '1,2\n1,9' });
  await importFiles(app.config, await filesIn(folder), { sync: true, isFolder: true, skipInvalid: true });
  expect(said.mock.calls).toEqual([[expect.stringContaining('line 2: 9 is not in the users file')]]);
  expect(await subjects()).toEqual(['1', '2']);
});

test.for([
  ['the header of comments', 'id,post_id,author,created_at,text\n', ['post']],
  ['no header', '[]', ['post']],
  ['the header of posts', 'id,author,created_at,text\n', ['comment']],
])('a posts file with no rows and %s deletes only its own sort', async ([, file, left]) => {
  await load(
    app,
    'posts',
    'id,author,created_at,text,reply_to\nA,1,2020-01-01,post,\nB,1,2020-01-02,comment,A',
  );
  await load(app, 'posts', file, SYNC);
  expect(await column('SELECT text FROM posts WHERE deleted_at IS NULL')).toEqual(left);
});

test('without --sync, an import says which stored posts it does not hide', async () => {
  const header = 'id,author,created_at,text,edited_at,audience,deleted_at\n';
  await load(app, 'posts', `${header}A,1,2020-01-01,a,,,\nB,1,2020-01-01,b,2020-01-02,,`);
  const hiding = `${header}A,1,2020-01-01,a,,,2021-01-01\nB,1,2020-01-01,b,2020-01-02,only_me,`;
  expect((await load(app, 'posts', hiding)).printed).toEqual([expect.stringMatching(/ 2 of .*--sync/)]);
});

test("a later part of an archive's list cannot be synced", async () => {
  const { error } = await load(app, 'follows', 'window.YTD.following.part1 = []', { ...SYNC, as: 'me' });
  expect(error).toContain('one part of a longer list');
});

test('an account that is renamed while an import renames it keeps one handle', async () => {
  await load(app, 'users', 'subject,handle\n1,first');
  const [importing] = await app.platform.db.transaction(async ({ prisma }) => {
    const { id: userId } = await prisma.user.findFirstOrThrow();
    await prisma.user.update({ where: { id: userId }, data: { handle: 'live' } });
    await prisma.userKey.deleteMany({ where: { key: 'h:first' } });
    await prisma.userKey.create({ data: { key: 'h:live', userId } });
    const started = load(app, 'users', 'subject,handle\n1,imported');
    await untilWaiting(app);
    return [started];
  });
  await importing;
  expect(await column('SELECT key FROM user_keys ORDER BY 1')).toEqual(['h:imported', 's:1']);
});

test("an import gives its worker number back, so that a loop of them leaves the servers' numbers free", async () => {
  await load(app, 'follows', '1,2');
  await load(app, 'follows', '1,3', { dryRun: true });
  await load(app, 'follows', '{"follower":"1","followee":"4","time":"03/04/2024"}');
  expect(await app.sql(`SELECT worker FROM id_leases WHERE until_ms > ${Date.now() + 120_000}`)).toEqual([]);
});

test('a post whose id has been formatted as a number is not taken for a new one', async () => {
  await load(app, 'posts', 'id,author,created_at,text\n17,ann,2020-01-01,hi');
  const { printed } = await load(app, 'posts', 'id,author,created_at,text\n17.0,ann,2020-01-01,hi', SYNC);
  expect(printed).toEqual([expect.stringMatching(/"17.0" is a number.*--odd-names/)]);
});

test('a name that is a known subject in another letter case gets a note', async () => {
  await load(app, 'users', 'subject\nwren\nOtter\n1\n2');
  const { printed } = await load(app, 'follows', 'follower,followee\n1,WREN\n2,otter');
  expect(printed).toEqual([expect.stringMatching(/^2 of .*letter case/)]);
});
