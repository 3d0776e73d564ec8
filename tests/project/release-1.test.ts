// The fixtures were written by the first release and are never made again: every later one must open them whole.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { handles, USER_PAGE } from '../support/client.ts';
import { fanline } from '../support/launch.ts';
import { restoreDump } from '../support/old-releases.ts';

const FIXTURES = 'tests/fixtures/release-1';
const accounts = readFileSync(`${FIXTURES}/export/users.jsonl`, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

async function expectWhole(app) {
  await app.drain();
  const [reader, star, friend] = await Promise.all(
    ['reader_1', 'star_2', 'friend_3'].map((subject) => app.signInExisting(subject)),
  );
  expect([reader.id, star.id]).toEqual(accounts.slice(0, 2).map((account) => account.fanline_id));
  expect(await reader.wholeFeed(2)).toEqual([
    'unpulled',
    'undelivered',
    'by late',
    'by opener',
    'edited',
    'pushed 😀',
    'pulled',
  ]);
  expect(await reader.view(reader, 'bio avatar { mediaId } followingCount')).toEqual({
    bio: 'Reads a lot',
    avatar: { mediaId: 'avatars/1.png' },
    followingCount: 6,
  });
  const lists = await reader.ask(`{ blockedUsers { ${USER_PAGE} } mutedUsers { ${USER_PAGE} } }`);
  expect(Object.values(lists).map(handles)).toEqual([['blocked_5'], ['muted_4']]);
  expect(await reader.list(star, 'followers')).toEqual(['muted_4', 'friend_3', 'reader_1']);
  expect(await reader.ask('{ user(handle: "closed_9") { relationship { requested } } }')).toEqual({
    user: { relationship: { requested: true } },
  });
  expect(handles((await reader.ask(`{ findUsers(text: "STAR") { ${USER_PAGE} } }`)).findUsers)).toEqual([
    'star_2',
  ]);
  expect(await friend.post('draft', { clientId: 'key' })).toMatchObject({ text: 'edited' });
  await expect(friend.post('deleted', { clientId: 'gone' })).rejects.toMatchObject({ code: 'CONFLICT' });
  expect((await app.cli(['audit'])).stdout).toContain('Differences: 0.');
}

test('a database of the first release opens whole where it is, and its pending events are finished', async () => {
  const { urls, sql } = await restoreDump(1);
  expect((await sql('SELECT DISTINCT kind FROM outbox')).rowCount).toBe(6);
  expect(await fanline(['migrate', '--finish'], urls)).toMatchObject({ exitCode: 0 });
  const app = await startApp({}, { urls });
  await expectWhole(app);
  expect(await app.sql(`SELECT FROM pg_namespace WHERE nspname = 'fanline'`)).toEqual([]);
});

test('an export of the first release imports whole', async () => {
  const app = await startApp();
  expect(await app.cli(['import', 'all', `${FIXTURES}/export`])).toMatchObject({ exitCode: 0 });
  await expectWhole(app);
});
