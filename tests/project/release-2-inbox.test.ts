import { expect, test } from 'vitest';
import { eventsOf, inTurn, itemsOf, markRead, unreadOf } from '../support/activity.ts';
import { startApp } from '../support/app.ts';
import { fanline } from '../support/launch.ts';
import { restoreDump } from '../support/old-releases.ts';

const cursor = (text) => Buffer.from(text).toString('base64url');

/** Release 2's database, migrated and not finished. Nothing in its inboxes expires, however long ago it was dumped. */
async function openInboxes(...subjects) {
  const { urls, sql } = await restoreDump();
  await sql(`DELETE FROM fanline.outbox; UPDATE fanline.inbox_rings SET kept_until = '2100-01-01'`);
  await fanline(['migrate'], urls);
  const app = await startApp({ REACTION_KINDS: 'like,wow', INBOX_DAYS: '3650' }, { urls });
  const finish = async () => expect(await app.cli(['migrate', '--finish'])).toMatchObject({ exitCode: 0 });
  return [app, finish, ...(await Promise.all(subjects.map((subject) => app.signInExisting(subject))))];
}

test("release 2's item ids and cursors work before and after the finish", async () => {
  const [, finish, star] = await openInboxes('star_2');
  const keys = [
    '3_3771943691483561984_3771943696317497344_20817',
    '5_3771943691743608832_3771943696908894208_',
    '6_3771943691743608832_3771943696814522368_',
    '0_3771943691483561984__20817',
  ];
  const nodes = ['REACTED', 'REPLIED', 'QUOTED', 'FOLLOWED'].map((type, at) => ({
    node: { id: `i${star.rowId}_${keys[at]}`, type, isUnread: false },
  }));
  const after = cursor(`inbox:${Date.parse('2026-12-30T03:55:13.337Z')}:${keys[1]}`);
  const query = `{ inbox(after: "${after}") { edges { node { id type isUnread } } }
    inboxEdge(id: "${nodes[0].node.id}") { node { id type isUnread } } }`;
  const wanted = { inbox: { edges: nodes.slice(2) }, inboxEdge: nodes[0] };
  expect(await star.ask(query)).toEqual(wanted);
  await finish();
  expect(await star.ask(query)).toEqual(wanted);
});

test('each release sees the read marks of the other, and the finish puts them under names', async () => {
  const [app, finish, reader, friend] = await openInboxes('reader_1', 'friend_3');
  const unread = () => Promise.all([reader, friend].map(unreadOf));
  expect(await unread()).toEqual([1, 1]);
  await markRead(reader, cursor(`inbox-head:${reader.rowId}:1:6,7`));
  expect(await app.sql('SELECT read_marks::text FROM inboxes WHERE user_id = $1', reader.rowId)).toEqual([
    { read_marks: '{0,0,0,0,0,0,1,1}' },
  ]);
  await app.sql(`UPDATE inboxes SET read_marks = '{1,0,0,0,0,0,0,0}' WHERE user_id = $1`, friend.rowId);
  expect(await unread()).toEqual([0, 0]);
  await finish();
  await app.sql(`UPDATE inboxes SET read_marks = '{}'`);
  expect(await unread()).toEqual([0, 0]);
});

test('a new item is stored as release 2 reads it', async () => {
  const [app, , star, friend] = await openInboxes('star_2', 'friend_3');
  const post = await star.post('hello @friend_3');
  await app.drain();
  const key = `7_${star.rowId}_${post.id.slice(1).split('_')[0]}_`;
  const stored = await app.sql('SELECT key FROM inbox_items WHERE user_id = $1 AND type = 7', friend.rowId);
  expect(stored).toEqual([{ key }]);
});

test('a mention that release 2 has notified of does not notify again after the finish', async () => {
  const [app, finish, star, reader] = await openInboxes('star_2', 'reader_1');
  await markRead(reader);
  await finish();
  const edit = (text) => () => star.updatePost({ id: `p3771943696317497344_${star.rowId}` }, { text });
  const events = await eventsOf(app, () => inTurn(app, edit('nobody'), edit('@reader_1 and @friend_3')));
  expect(events.filter(({ type }) => type === 'inbox.added')).toMatchObject([{ userSubject: 'friend_3' }]);
  expect(await itemsOf(reader)).toMatchObject([{ type: 'MENTIONED', isUnread: false }]);
});

test('a group that release 2 has made unread stays so when a later actor undoes their action', async () => {
  const [app, finish] = await openInboxes();
  const [me, early, late] = await app.signUpAll('me', 'early', 'late');
  await inTurn(app, () => early.follow(me));
  await app.sql('UPDATE inbox_rings SET ring = NULL');
  await inTurn(
    app,
    () => late.follow(me),
    () => late.act('unfollow', me),
  );
  expect(await unreadOf(me)).toBe(1);
  await finish();
  expect(await unreadOf(me)).toBe(1);
});

test('the finish counts an account once to which release 2 has given several kinds of reaction', async () => {
  const [app, finish] = await openInboxes();
  const [me, ...fans] = await app.signUpAll(...Array(13).fill('user'));
  const post = await me.post('mine');
  for (const kind of ['like', 'wow']) await Promise.all(fans.map((fan) => fan.mark('react', post, { kind })));
  await app.drain();
  await app.sql('DELETE FROM marker_overlaps; DELETE FROM marker_overlap_counts');
  await inTurn(app, finish);
  expect(await itemsOf(me)).toMatchObject([{ actorCount: 12 }]);
});
