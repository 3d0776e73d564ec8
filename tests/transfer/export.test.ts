import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withConnection } from '@fanline/platform';
import { expect, test } from 'vitest';
import { exportAll } from '../../cli/src/transfer/export.ts';
import { filesIn } from '../../cli/src/transfer/folder.ts';
import { importFiles } from '../../cli/src/transfer/import.ts';
import { startApp } from '../support/app.ts';
import { until } from '../support/launch.ts';
import { contentsOf, folderWith, load } from './files.ts';
import { everyRow } from './tables.ts';

const AWKWARD = [' a,b;c\td ', '"quoted" \\ \\N', 'one\r\ntwo\n', '# 🦉 \u2028 \u0001\u0002', 'NULL', '\\.'];

const LIST = 'edges { cursor node { id } }';
const POSTS = 'edges { cursor node { id text createdAt editedAt media { mediaId } author { id } } }';
const EVERYTHING = `{
  me { id subject handle displayName bio avatar { mediaId } isPrivate isSuspended createdAt followerCount
    followingCount postCount followers { ${LIST} } following { ${LIST} } posts { ${POSTS} } }
  feed(first: 50) { ${POSTS} } blockedUsers { ${LIST} } mutedUsers { ${LIST} } followRequests { ${LIST} } }`;

test('an export imports into an empty database as the same ids, profiles, relationships and feeds', async () => {
  const [from, to] = await Promise.all([startApp(), startApp()]);
  const ann = await from.signUp('ann', { displayName: 'NULL', bio: AWKWARD.join(''), avatarId: 'a/b c' });
  const shy = await from.signUp('shy', { isPrivate: true, bio: '' });
  const [bob, foe, banned, gone] = await from.signUpAll('bob', 'foe', 'banned', 'gone');
  const odd = await from.signIn(' @odd,"subject"\n');
  await odd.ask('mutation { createAccount(input: { handle: "odd" }) { user { id } } }');
  for (const other of [shy, bob, foe, banned, gone]) await ann.follow(other);
  for (const other of [ann, shy]) await Promise.all([bob.follow(other), odd.follow(other)]);
  await shy.act('acceptFollowRequest', ann);
  await foe.act('block', ann);
  await bob.act('mute', ann);
  await bob.act('dismissSuggestion', foe);
  await ann.ask('mutation ($id: ID!) { mute(userId: $id, until: "2099-01-01T00:00:00Z") { me { id } } }', {
    id: banned.id,
  });
  for (const text of AWKWARD) await bob.post(text);
  for (const author of [ann, shy, foe, banned, gone, odd]) await author.post('hello');
  await shy.post('', { mediaIds: ['{a,"b"}', 'c\\d', 'NULL'] });
  const edited = await bob.post('draft', { clientId: 'edited' });
  await bob.ask('mutation ($id: ID!) { editPost(id: $id, text: "final") { post { id } } }', {
    id: edited.id,
  });
  await bob.deletePost(await bob.post('regret', { clientId: 'deleted' }));
  await load(
    from,
    'posts',
    `author,created_at,text\n${ann.subject},2020-01-01,a\n${bob.subject},2020-01-01,b`,
  );
  await from.staff.suspend(banned);
  await gone.deleteAccount();
  await from.drain();

  const [folder, again] = [await folderWith(), await folderWith()];
  expect((await from.cli(['export', folder])).stdout).toMatch(
    /^Wrote 6 users, 1 block, 7 follows, 0 close_friends, 2 mutes, 0 spaces, 0 members, 1 dismissal/,
  );
  expect(await to.cli(['import', 'all', folder])).toMatchObject({ exitCode: 0, stderr: '' });
  for (const person of [ann, shy, bob, foe, banned, odd])
    expect(await (await to.signIn(person.subject)).ask(EVERYTHING)).toEqual(await person.ask(EVERYTHING));
  await exportAll(to.config, again);
  expect(await contentsOf(again)).toEqual(await contentsOf(folder));

  const rows = await everyRow(to);
  await importFiles(to.config, await filesIn(folder));
  expect(await everyRow(to)).toEqual(rows);
  const retry = await (await to.signIn(bob.subject)).post('draft', { clientId: 'edited' });
  expect(retry).toEqual({ id: edited.id, text: 'final' });
  expect((await to.cli(['audit'])).exitCode).toBe(0);
});

test('an export is one snapshot, though a write lands between two of its files', async () => {
  const app = await startApp({}, { workers: false, split: false });
  await load(app, 'posts', 'author,created_at,text\nann,2020-01-01,before');
  const folder = await folderWith();
  await withConnection(app.config, async (writer) => {
    await writer.query(`BEGIN; LOCK posts; UPDATE posts SET text = 'after'`);
    const exported = exportAll(app.config, folder);
    await until(async () => (await readdir(folder)).includes('posts.jsonl'));
    await writer.query('COMMIT');
    await exported;
  });
  expect(JSON.parse((await contentsOf(folder))['posts.jsonl']).text).toBe('before');
});

test('an export is never overwritten, and one that is not whole is refused', async () => {
  const app = await startApp({}, { workers: false, split: false });
  await load(app, 'follows', '1,2\n2,3\n');
  const folder = await folderWith();
  await exportAll(app.config, folder);
  await expect(exportAll(app.config, folder)).rejects.toThrow('is not empty');

  const follows = join(folder, 'follows.jsonl');
  await writeFile(follows, (await readFile(follows, 'utf8')).split('\n')[0]);
  await expect(importFiles(app.config, await filesIn(folder))).rejects.toThrow('the export wrote 2');
  await rm(follows);
  await expect(filesIn(folder)).rejects.toThrow('lacks follows.jsonl');
  await writeFile(join(folder, 'manifest.json'), '{ "fanline_export": 1 }');
  await expect(filesIn(folder)).rejects.toThrow('was interrupted');
});
