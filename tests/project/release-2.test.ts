// The fixtures were written by release 2 and are never made again: every later one must open them whole.
import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { startApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofList, ofPost } from '../support/client.ts';
import { fanline } from '../support/launch.ts';
import { askAsRelease2, restoreDump } from '../support/old-releases.ts';

const FIXTURES = 'tests/fixtures/release-2';
const SETTINGS = { REACTION_KINDS: 'like,wow' };
const TEA = '#tea with @reader_1 😀';

async function expectWhole(app) {
  await app.drain();
  const [reader, friend] = await Promise.all(['reader_1', 'friend_3'].map((it) => app.signInExisting(it)));
  expect(await reader.entries('feed LIST()')).toEqual([
    'undelivered #tea',
    'a quote',
    'edited',
    'for close friends',
    TEA,
  ]);
  const [, { node: root }] = await reader.edges('taggedPosts LIST(tag: "tea")', 'node { id }');
  const fields = `kind data media { mediaId } mentions { user { handle } } replyCount threadCount repostCount myReactions reactionCounts { kind count }`;
  expect(await reader.viewPost(root, fields)).toEqual({
    kind: 'run',
    data: { km: 5 },
    media: [{ mediaId: 'a.png' }],
    mentions: [{ user: { handle: 'reader_1' } }],
    replyCount: 2,
    threadCount: 3,
    repostCount: 1,
    myReactions: ['like'],
    reactionCounts: [
      { kind: 'like', count: 2 },
      { kind: 'wow', count: 1 },
    ],
  });
  expect(await reader.entries(ofPost(root, 'thread'))).toEqual([
    'a reply',
    'a hidden reply',
    'an unindexed reply',
  ]);
  expect(await reader.entries('bookmarkedPosts LIST()')).toEqual(['a reply']);
  const own = await reader.ask('{ me { data followingCount } mutedWords { text } userLists { id name } }');
  expect(own).toMatchObject({
    me: { data: { badge: 'founder' }, followingCount: 5 },
    mutedWords: [{ text: 'spoiler' }],
    userLists: [{ name: 'quiet' }],
  });
  expect(await reader.entries(ofList(own.userLists[0], 'feed'))).toEqual([`${TEA} via muted_4`, 'by muted']);
  expect(await reader.people('blockedUsers LIST()')).toEqual(['blocked_5']);
  expect(await friend.post('draft', { clientId: 'key' })).toMatchObject({ text: 'edited' });
  await expect(friend.post('deleted', { clientId: 'gone' })).rejects.toMatchObject({ code: 'CONFLICT' });
  expect(await differencesIn(app)).toEqual([]);
}

test('a database of release 2 opens whole, and its pending events are finished', async () => {
  const { urls, sql } = await restoreDump();
  // These rows expire, so a worker that runs long after the dump removes them.
  const expiring = ['inbox_items', 'change_events', 'webhook_deliveries'].map(
    (table) => `SELECT FROM fanline.${table};`,
  );
  const countExpiring = async () => (await sql(expiring.join(''))).map(({ rowCount }) => rowCount);
  const before = await countExpiring();
  expect(before).not.toContain(0);
  expect((await sql('SELECT DISTINCT kind FROM fanline.outbox')).rowCount).toBeGreaterThan(6);
  expect(await fanline(['migrate', '--finish'], urls)).toMatchObject({ exitCode: 0 });
  expect(await countExpiring()).toEqual(before);
  await expectWhole(await startApp(SETTINGS, { urls }));
});

test("a reply that release 2 stored keeps its thread's audience at the migration", async () => {
  const { urls, sql } = await restoreDump();
  await sql(`UPDATE fanline.users SET is_private = true WHERE subject = 'star_2'`);
  await fanline(['migrate', '--finish'], urls);
  const app = await startApp(SETTINGS, { urls });
  const [star, reader] = await Promise.all(['star_2', 'reader_1'].map((it) => app.signInExisting(it)));
  await star.update({ isPrivate: false });
  await app.drain();
  const [, { node: root }] = await reader.edges('taggedPosts LIST(tag: "tea")', 'node { id }');
  expect(await reader.entries(ofPost(root, 'thread'))).toContain('a reply');
  expect(await app.signedOut.entries(ofPost(root, 'thread'))).toEqual([]);
});

test("threads are counted beside release 2's workers, and its reactions to replies are ranked", async () => {
  const { urls } = await restoreDump();
  await fanline(['migrate'], urls);
  const asRelease2 = (text) => askAsRelease2(urls.DATABASE_URL, text);
  const react = (text, kind) =>
    asRelease2(`WITH mark AS (INSERT INTO marks (user_id, author_id, post_id, kind, since, version, state)
        SELECT author_id, author_id, id, '${kind}', now(), 1, 1 FROM posts WHERE text = '${text}' RETURNING *),
      marker AS (INSERT INTO markers SELECT author_id, post_id, user_id, since, 1, 1, 0, kind FROM mark),
      day AS (INSERT INTO marker_days (author_id, post_id, kind, day, slot, count)
        SELECT author_id, post_id, kind, floor(extract(epoch FROM since) / 86400), 0, 1 FROM mark)
      INSERT INTO marker_counts SELECT author_id, post_id, 1, 0, kind FROM mark`);
  await react('a reply', 'like');
  const app = await startApp(SETTINGS, { urls });
  await app.drain();
  const reader = await app.signInExisting('reader_1');
  const [, { node: root }] = await reader.edges('taggedPosts LIST(tag: "tea")', 'node { id }');
  const countFor = async (viewer) => (await viewer.viewPost(root, 'threadCount')).threadCount;
  const top = async () => (await reader.entries(ofPost(root, 'replies', 'order: TOP'))).join();
  expect([await countFor(app.signedOut), await top()]).toEqual([3, 'a reply,a hidden reply']);

  await app.pauseWorkers();
  await reader.reply(root, 'indexed by release 2');
  expect([await countFor(app.signedOut), await countFor(reader)]).toEqual([3, 4]);
  await asRelease2(`INSERT INTO thread_replies SELECT root_author_id, root_id, author_id, id, to_timestamp((id >> 21) / 1000.0), 1, 1
    FROM posts WHERE text = 'indexed by release 2'`);
  await app.startWorkers().then(() => app.drain());
  await Promise.all(['like', 'wow'].map((kind) => react('a hidden reply', kind)));
  expect(await countFor(app.signedOut)).toBe(4);

  await fanline(['migrate', '--finish'], urls);
  await app.drain();
  expect([await countFor(app.signedOut), await top()]).toEqual([
    4,
    'a hidden reply,a reply,indexed by release 2',
  ]);
  expect(await differencesIn(app)).toEqual([]);
});

test("release 2's plain hashes of subjects give way to keyed ones, which still keep an import from reviving an account", async () => {
  const { urls, sql } = await restoreDump();
  const plain = hash('sha256', 'erased@example.com');
  await sql(`INSERT INTO fanline.withheld_subjects VALUES ('${plain}', 'deleted')`);
  await fanline(['migrate', '--finish'], urls);
  expect((await sql('SELECT FROM fanline.withheld_subjects WHERE length(digest) = 64')).rowCount).toBe(0);
  const input = 'follower,followee\nerased@example.com,reader_1';
  expect((await fanline(['import', 'follows', '-'], urls, { input })).stderr).toContain('was deleted');
});

test('an export of release 2 imports whole', async () => {
  const app = await startApp(SETTINGS);
  expect(await app.cli(['import', 'all', `${FIXTURES}/export`])).toMatchObject({ exitCode: 0 });
  await expectWhole(app);
});
