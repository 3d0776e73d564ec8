// Between `fanline migrate` and `fanline migrate --finish`, processes of release 1 may still serve.
import { readFileSync } from 'node:fs';
import { withConnection } from '@fanline/platform';
import { expect, onTestFinished, test } from 'vitest';
import { readConfig } from '../../cli/src/config.ts';
import { startApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { fanline } from '../support/launch.ts';
import { freshStores } from '../support/stores.ts';
import { load } from '../transfer/files.ts';

/** How release 1 reads every account, an author included. */
const READ_OF_RELEASE_1 = 'SELECT id, subject, handle, is_private, openings FROM users';
const FINISH = 'fanline migrate --finish';

async function upgradedApp() {
  const { urls, drop } = await freshStores({ migrated: false });
  onTestFinished(drop);
  await withConnection(readConfig(urls), (client) =>
    client.query(readFileSync('tests/fixtures/release-1/database.sql', 'utf8')),
  );
  expect((await fanline(['migrate'], urls)).stderr).toContain(FINISH);
  return startApp({}, { urls });
}

test('what release 1 would show wrongly is refused until the upgrade is finished, which stops that release', async () => {
  const app = await upgradedApp();
  const [author, fan] = await app.signUpAll('author', 'fan');
  await fan.follow(author);
  const post = await author.post(`#run with @${fan.handle}`, { kind: 'run' });
  const writes = [
    () => author.post('a', { audience: 'FOLLOWERS' }),
    () => author.post('', { data: { km: 5 } }),
    () => fan.post('b', { quoteId: post.id }),
    () => fan.reply(post, 'c'),
    () => fan.mark('repost', post),
    () => fan.mark('react', post),
    () => fan.mark('bookmark', post),
    () => author.setCloseFriend(fan),
    () => fan.muteWord('tea'),
    () => fan.makeList('friends'),
    () => author.updatePost(post, { audience: 'ONLY_ME' }),
  ];
  const files = {
    posts: `author,created_at,text,audience\n${author.subject},2020-01-01,d,followers`,
    reactions: `user,post\n${author.subject},${post.id}`,
    reposts: `user,post\n${author.subject},${post.id}`,
    bookmarks: `user,post\n${author.subject},${post.id}`,
    muted_words: `user,text\n${author.subject},tea`,
    lists: `user,list,member\n${author.subject},fans,${fan.subject}`,
    close_friends: `user,target\n${author.subject},${fan.subject}`,
  };
  for (const write of writes)
    await expect(write()).rejects.toMatchObject({
      code: 'FORBIDDEN',
      message: expect.stringContaining(FINISH),
    });
  for (const [kind, file] of Object.entries(files))
    expect((await load(app, kind, file)).printed.join()).toContain(FINISH);
  for (const command of ['status', 'doctor']) expect((await app.cli([command])).stdout).toContain(FINISH);
  expect(await app.sql(READ_OF_RELEASE_1)).not.toEqual([]);

  expect(await app.cli(['migrate', '--finish'])).toMatchObject({ exitCode: 0, stderr: '' });
  await expect(app.sql(READ_OF_RELEASE_1)).rejects.toThrow('does not exist');
  for (const write of writes) await write();
  for (const [kind, file] of Object.entries(files))
    expect((await load(app, kind, file)).error).toBeUndefined();
  expect((await app.cli(['migrate', '--finish'])).stdout).toBe('The database is up to date.');
  expect((await app.cli(['status', '--wait'])).stdout).not.toContain(FINISH);
});

test('going public accepts requests on both sides of the finish, in a process that runs through it', async () => {
  const app = await upgradedApp();
  const shy = await app.signUp('shy', { isPrivate: true });
  const goPublic = [
    () => shy.update({ isPrivate: false }),
    async () => {
      const rows = await app.sql(
        `SELECT subject, is_private AND subject <> '${shy.subject}' AS is_private FROM users WHERE NOT deleted`,
      );
      await load(app, 'users', JSON.stringify(rows), { sync: true });
    },
  ];
  for (const isLast of [false, true]) {
    for (const open of goPublic) {
      const fan = await app.signUp('fan');
      await shy.update({ isPrivate: true });
      expect((await fan.follow(shy)).user.relationship.requested).toBe(true);
      await open().then(() => app.drain());
      expect(await fan.view(shy, 'relationship { following }')).toEqual({
        relationship: { following: true },
      });
    }
    if (!isLast) await app.cli(['migrate', '--finish']);
  }
});

test('the finish takes in the tags and names that release 1 has changed meanwhile', async () => {
  const app = await upgradedApp();
  const author = await app.signUp('author');
  await author.post('#before');
  await app.drain();
  await app.sql(`UPDATE posts SET text = '#after' WHERE author_id = $1`, author.rowId);
  await app.sql(`UPDATE users SET display_name = 'Renamed' WHERE id = $1`, author.rowId);
  await app.cli(['migrate', '--finish']).then(() => app.drain());
  expect(await author.entries('taggedPosts LIST(tag: "after")')).toEqual(['#after']);
  expect((await app.cli(['audit'])).stdout).toContain('Differences: 0.');
});

test('the finish counts the follows that release 1 has indexed, for an inbox item of an earlier day and one that comes later', async () => {
  const app = await upgradedApp();
  const [early, late, fan, other] = await app.signUpAll('early', 'late', 'fan', 'other');
  await Promise.all([fan.follow(early), fan.follow(late)]);
  await app.drain();
  // This is how a worker of release 1 leaves a follow.
  await app.sql('DELETE FROM follower_days');
  await app.sql('DELETE FROM inbox_items WHERE user_id = $1', late.rowId);
  const dayBefore = `since = since - interval '1 day'`;
  await app.sql(`UPDATE relationships SET ${dayBefore} WHERE other_id = $1`, early.rowId);
  await app.sql(`UPDATE followers SET ${dayBefore} WHERE user_id = $1`, early.rowId);
  await app.sql(
    `UPDATE inbox_items SET key = regexp_replace(key, '\\d+$', (substring(key FROM '\\d+$')::int - 1)::text) WHERE user_id = $1`,
    early.rowId,
  );
  await app.cli(['migrate', '--finish']).then(() => app.drain());
  await other.follow(late).then(() => app.drain());
  expect(await differencesIn(app)).toEqual([]);
});
