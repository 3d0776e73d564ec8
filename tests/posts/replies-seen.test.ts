// Who sees a reply after its thread has changed, and what muting an account leaves out besides its posts.
import { expect, test } from 'vitest';
import { startApp, useApp } from '../support/app.ts';
import { ofList, ofPost, ofUser } from '../support/client.ts';
import { folderWith } from '../transfer/files.ts';

const app = useApp();

const whoSees = async (post, viewers) =>
  (await Promise.all(viewers.map((viewer) => viewer.viewPost(post)))).map(Boolean);

async function circleOf(own, profile) {
  const ann = await own.signUp('ann');
  const [bob, friend, follower, stranger] = await own.signUpAll('bob', 'friend', 'follower', 'stranger');
  for (const other of [bob, friend, follower]) await other.follow(ann);
  for (const other of [bob, friend]) await ann.setCloseFriend(other);
  if (profile) await ann.update(profile);
  return { ann, bob, friend, follower, stranger, viewers: [ann, friend, follower, stranger, own.signedOut] };
}

test('a reply keeps its audience when the root is shown more widely', async () => {
  const { ann, bob, friend, stranger, viewers } = await circleOf(app);
  const root = await ann.post('root', { audience: 'CLOSE_FRIENDS' });
  const early = await bob.reply(root, 'early');
  await ann.updatePost(root, { audience: 'PUBLIC' });
  await bob.reply(root, 'late');
  await app.drain();
  expect(await whoSees(early, viewers)).toEqual([true, true, false, false, false]);
  expect(await friend.viewPost(early, 'audience')).toEqual({ audience: 'CLOSE_FRIENDS' });
  for (const list of [ofPost(root, 'thread'), ofPost(root, 'replies'), ofUser(bob, 'posts', 'replies: true')])
    expect(await stranger.entries(list)).toEqual(['late']);
  await expect(stranger.reply(early, 'in')).rejects.toMatchObject({ code: 'NOT_FOUND' });
});

test("a reply in a private account's thread stays with its followers when that account goes public", async () => {
  const { ann, bob, viewers } = await circleOf(app, { isPrivate: true });
  const reply = await bob.reply(await ann.post('root'), 'reply');
  await ann.update({ isPrivate: false });
  expect(await whoSees(reply, viewers)).toEqual([true, true, true, false, false]);
});

test('a reply narrows with its root, and widens again no further than it began', async () => {
  const { ann, bob, viewers } = await circleOf(app);
  const root = await ann.post('root', { audience: 'FOLLOWERS' });
  const reply = await bob.reply(root, 'reply');
  await ann.updatePost(root, { audience: 'ONLY_ME' });
  expect(await whoSees(reply, viewers)).toEqual([true, false, false, false, false]);
  await ann.updatePost(root, { audience: 'PUBLIC' });
  expect(await whoSees(reply, viewers)).toEqual([true, true, true, false, false]);
});

test("an imported reply takes its thread's audience, and an export keeps the one that it has", async () => {
  const [first, second] = await Promise.all([startApp(), startApp()]);
  const { ann, bob } = await circleOf(first);
  const stored = await ann.post('stored root', { audience: 'FOLLOWERS' });
  const input = `id,author,created_at,text,reply_to,audience
    new,${ann.subject},2024-03-04,new root,,close_friends
    a,${bob.subject},2024-03-05,to the new root,new,
    b,${bob.subject},2024-03-05,to the stored root,${stored.id},`;
  expect(await first.cli(['import', 'posts', '-'], { input })).toMatchObject({ exitCode: 0 });
  for (const { node } of await ann.edges(ofUser(ann, 'posts'), 'node { id }'))
    await ann.updatePost(node, { audience: 'PUBLIC' });
  await bob.reply(stored, 'in public');
  const folder = await folderWith();
  await first.cli(['export', folder]);
  expect(await second.cli(['import', 'all', folder])).toMatchObject({ exitCode: 0 });
  for (const own of [first, second])
    expect(await own.staff.edges(ofUser(bob, 'posts', 'replies: true'), 'node { text audience }')).toEqual([
      { node: { text: 'in public', audience: 'PUBLIC' } },
      { node: { text: 'to the stored root', audience: 'FOLLOWERS' } },
      { node: { text: 'to the new root', audience: 'CLOSE_FRIENDS' } },
    ]);
});

test.each(['the replier', "the root's author"])(
  'a block by %s hides the reply from all but its writer and staff',
  async (who) => {
    const [ann, bob, cat] = await app.signUpAll('ann', 'bob', 'cat');
    const root = await ann.post('root');
    const reply = await bob.reply(await cat.reply(root, 'above'), 'blocked');
    await cat.reply(reply, 'below');
    const [blocker, blocked] = who === 'the replier' ? [bob, ann] : [ann, bob];
    await blocker.act('block', blocked);
    await app.drain();
    expect(await whoSees(reply, [ann, cat, app.signedOut, bob, app.staff])).toEqual([
      false,
      false,
      false,
      true,
      true,
    ]);
    expect(await cat.entries(ofPost(root, 'thread'))).toEqual(['above', 'below']);
    await expect(bob.updatePost(reply, { text: 'worse' })).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await blocker.act('unblock', blocked);
    expect(await cat.viewPost(reply)).toEqual({ text: 'blocked' });
  },
);

test('muting an account leaves the posts that quote it out of feeds', async () => {
  const [me, friend, muted] = await app.signUpAll('me', 'friend', 'muted');
  await Promise.all([me.follow(friend), friend.follow(muted), me.act('mute', muted)]);
  const [open, hidden] = [await muted.post('open'), await muted.post('hidden', { audience: 'FOLLOWERS' })];
  await friend.post('of an open post', { quoteId: open.id });
  await friend.post('of a hidden post', { quoteId: hidden.id });
  await me.post('my own', { quoteId: open.id });
  const [without, withMuted] = [await me.makeList('a', friend), await me.makeList('b', friend, muted)];
  await app.drain();
  expect(await me.wholeFeed()).toEqual(['my own', 'of a hidden post']);
  expect(JSON.stringify(await me.edges('forYou LIST()', 'node { text }'))).not.toContain('of an open post');
  expect(await me.entries(ofList(without, 'feed'))).toEqual(['of a hidden post']);
  expect(await me.entries(ofList(withMuted, 'feed'))).toContain('of an open post');
});

test('muting an account leaves its replies out of the threads that it did not begin', async () => {
  const [me, friend, muted] = await app.signUpAll('me', 'friend', 'muted');
  await me.act('mute', muted);
  const [theirs, own] = [await friend.post('theirs'), await muted.post('its own')];
  for (const root of [theirs, own]) await muted.reply(root, 'by muted');
  await app.drain();
  for (const list of ['thread', 'replies'])
    expect([await me.entries(ofPost(theirs, list)), await me.entries(ofPost(own, list))]).toEqual([
      [],
      ['by muted'],
    ]);
});
