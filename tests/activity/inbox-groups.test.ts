// What a grouped item's unread state and count are made of, and the end of a REQUEST_ACCEPTED.
import { expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { headOf, inboxOf, inTurn, itemsOf, markRead, putIntoOutbox, unreadOf } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { jsonLines, load } from '../transfer/files.ts';

const app = useApp({ REACTION_KINDS: 'like,wow,sad' });

const crowd = (count) => app.signUpAll(...Array(count).fill('fan'));
const react =
  (fans, post, kind, mutation = 'react') =>
  () =>
    Promise.all(fans.map((fan) => fan.mark(mutation, post, { kind })));

/** Of an inbox with one item. It checks that the count agrees with the list. */
async function isUnread(me) {
  const [item] = await itemsOf(me);
  expect(await unreadOf(me)).toBe(Number(item.isUnread));
  return item.isUnread;
}

/** A post whose likes by `early` fans have been read. */
async function readLikes(early = 1) {
  const me = await app.signUp('me');
  const post = await me.post('mine');
  await inTurn(app, react(await crowd(early), post));
  await markRead(me);
  return { me, post };
}

test.each([
  ['muted', ({ me, fan }, isOn) => me.act(isOn ? 'mute' : 'unmute', fan)],
  ['suspended', ({ fan }, isOn) => app.staff.suspend(fan, isOn)],
  ['undone', ({ fan, post }, isOn) => fan.mark(isOn ? 'unreact' : 'react', post)],
])('a group is read while the like that made it unread is %s', async (_name, hide) => {
  const [{ me, post }, fan] = [await readLikes(), await app.signUp('fan')];
  await inTurn(app, react([fan], post));
  expect(await isUnread(me)).toBe(true);
  await hide({ me, post, fan }, true);
  expect(await isUnread(me)).toBe(false);
  await inTurn(app, () => hide({ me, post, fan }, false));
  expect(await isUnread(me)).toBe(true);
});

test('a large group stays unread until the last of its new actors is gone', async () => {
  const [{ me, post }, [first, ...others]] = [await readLikes(11), await crowd(8)];
  await inTurn(app, react([first], post), react(others, post), react(others, post, 'like', 'unreact'));
  expect(await isUnread(me)).toBe(true);
  await me.act('block', first);
  expect(await isUnread(me)).toBe(false);
});

test('an earlier like that is stored after the head cursor keeps a group unread, behind any number of later ones', async () => {
  const me = await app.signUp('me');
  const [post, [slow, undoing, ...fans]] = [await me.post('mine'), await crowd(13)];
  await app.pauseWorkers();
  await slow.mark('react', post);
  const held = await app.sql('DELETE FROM outbox RETURNING *');
  await inTurn(app, () => app.startWorkers(), react(fans, post));
  const head = await headOf(me);
  await inTurn(
    app,
    () => putIntoOutbox(app, held),
    react([undoing], post),
    react([undoing], post, 'like', 'unreact'),
  );
  await markRead(me, head);
  expect(await isUnread(me)).toBe(true);
});

test('a follower who did not notify does not keep a group unread', async () => {
  const [me, muted, fan] = await app.signUpAll('me', 'muted', 'fan');
  await me.act('mute', muted);
  await inTurn(
    app,
    () => fan.follow(me),
    () => muted.follow(me),
    () => me.act('unmute', muted),
    () => fan.act('unfollow', me),
  );
  expect(await isUnread(me)).toBe(false);
});

const countOf = async (me) => (await itemsOf(me))[0].actorCount;

test('a large group counts an account once, whichever kinds it gives, takes back or is erased with', async () => {
  const me = await app.signUp('me');
  const [post, fans] = [await me.post('mine'), await crowd(26)];
  await inTurn(app, () =>
    Promise.all([
      react(fans.slice(0, 24), post)(),
      react(fans.slice(10), post, 'wow')(),
      react(fans.slice(0, 12), post, 'sad')(),
    ]),
  );
  expect(await countOf(me)).toBe(26);
  await inTurn(app, react(fans.slice(8), post, 'like', 'unreact'));
  expect(await countOf(me)).toBe(26);
  await inTurn(app, () => fans[0].deleteAccount(), react(fans.slice(24), post, 'wow', 'unreact'));
  expect(await countOf(me)).toBe(23);
  expect(await differencesIn(app)).toEqual([]);
  await inTurn(app, () => me.deletePost(post));
  for (const table of ['marker_overlaps', 'marker_overlap_counts'])
    expect(await app.sql(`SELECT FROM ${table} WHERE author_id = $1`, me.rowId)).toEqual([]);
});

/** Thirty imported accounts have given a post two kinds, and one more has liked it. */
async function importedReactions() {
  const [me, fan] = await app.signUpAll('me', 'fan');
  const post = await me.post('mine');
  const reactions = Array.from({ length: 60 }, (_, n) => ({
    user: `${me.handle}-${n >> 1}`,
    post: post.id,
    kind: n % 2 ? 'wow' : 'like',
  }));
  await inTurn(app, react([fan], post), () => importRows(app.config, { reactions }));
  return { me, reactions };
}

test('an import counts an account once, and so does a sync that ends some of its kinds', async () => {
  const { me, reactions } = await importedReactions();
  expect(await countOf(me)).toBe(31);
  await inTurn(app, () =>
    load(app, 'reactions', jsonLines(reactions.slice(15)), { sync: true, force: true }),
  );
  expect(await countOf(me)).toBe(23);
});

test.each([
  [
    'reaction-overlap',
    'WITH counts AS (DELETE FROM marker_overlap_counts WHERE author_id = $1) DELETE FROM marker_overlaps WHERE author_id = $1',
  ],
  ['overlap-count', 'DELETE FROM marker_overlap_counts WHERE author_id = $1'],
])('the audit finds and repairs a wrong %s', async (kind, damage) => {
  const { me } = await importedReactions();
  await app.sql(damage, me.rowId);
  expect(await countOf(me)).toBeGreaterThan(31);
  expect(new Set((await differencesIn(app, { repair: true })).map((it) => it.kind))).toEqual(new Set([kind]));
  expect(await countOf(me)).toBe(31);
});

async function accepted() {
  const [me, shy] = [await app.signUp('me'), await app.signUp('shy', { isPrivate: true })];
  const ask = [() => me.follow(shy), () => shy.act('acceptFollowRequest', me)];
  await inTurn(app, ...ask);
  return { me, shy, ask };
}

test('a later follow does not bring REQUEST_ACCEPTED back', async () => {
  const { me, shy } = await accepted();
  await inTurn(
    app,
    () => me.act('unfollow', shy),
    () => shy.update({ isPrivate: false }),
    () => me.follow(shy),
  );
  expect([await inboxOf(me), await unreadOf(me)]).toEqual([[], 0]);
});

test('a later acceptance is a new item in place of the old', async () => {
  const { me, shy, ask } = await accepted();
  await markRead(me);
  await inTurn(app, () => me.act('unfollow', shy), ...ask);
  expect(await itemsOf(me)).toMatchObject([{ type: 'REQUEST_ACCEPTED', isUnread: true }]);
});

test("release 2's REQUEST_ACCEPTED shows for its own follow, and for no later one", async () => {
  const { me, shy } = await accepted();
  const hourAgo = new Date(Date.now() - 3_600_000);
  await app.sql(
    'UPDATE inbox_items SET key = $2, updated_at = $3 WHERE user_id = $1',
    me.rowId,
    `2_${shy.rowId}__`,
    hourAgo,
  );
  expect(await inboxOf(me)).toEqual([]);
  await app.sql(
    'UPDATE relationships SET since = $2 WHERE user_id = $1',
    me.rowId,
    new Date(hourAgo.getTime() + 9),
  );
  expect(await inboxOf(me)).toEqual([`REQUEST_ACCEPTED by ${shy.handle}`]);
});
