import { expect, test } from 'vitest';
import { startReceiver } from '../support/activity.ts';
import { useApp } from '../support/app.ts';
import { appFor } from './receivers.ts';

const app = useApp();

/** What the `post.created` of each post says now, as "KIND AUDIENCE". */
async function toldOf(...posts) {
  await app.drain();
  const { recentChangeEvents } = await app.staff.ask(
    '{ recentChangeEvents(types: ["post.created"]) { edges { node { postId postKind postAudience } } } }',
  );
  const events = recentChangeEvents.edges.map(({ node }) => node);
  return posts
    .map(({ id }) => events.find(({ postId }) => postId === id))
    .map(({ postKind, postAudience }) => `${postKind} ${postAudience}`);
}

test("an event has its post's kind and audience", async () => {
  const author = await app.signUp('author');
  const audiences = ['PUBLIC', 'FOLLOWERS', 'CLOSE_FRIENDS', 'ONLY_ME'];
  const posts = await Promise.all(audiences.map((audience) => author.post('a', { kind: 'run', audience })));
  expect(await toldOf(...posts)).toEqual(audiences.map((audience) => `run ${audience}`));
});

test('a reply is no wider than its thread, as that was and as it is', async () => {
  const [author, fan] = await app.signUpAll('author', 'fan');
  await fan.follow(author);
  const [open, closed] = [await author.post('open'), await author.post('closed', { audience: 'FOLLOWERS' })];
  const replies = await Promise.all([open, closed].map(({ id }) => fan.post('a', { replyToId: id })));
  expect(await toldOf(...replies)).toEqual(['post PUBLIC', 'post FOLLOWERS']);
  await author.updatePost(open, { audience: 'ONLY_ME' });
  await author.updatePost(closed, { audience: 'PUBLIC' });
  expect(await toldOf(...replies)).toEqual(['post ONLY_ME', 'post FOLLOWERS']);
});

test("a private author's posts and replies, and the replies to them, are for followers", async () => {
  const [shy, other] = await app.signUpAll('shy', 'other');
  const own = await shy.post('own');
  const reply = await shy.post('a', { replyToId: (await other.post('open')).id });
  const answer = await other.post('a', { replyToId: own.id });
  await shy.update({ isPrivate: true });
  expect(await toldOf(own, reply, answer)).toEqual(Array(3).fill('post FOLLOWERS'));
});

test("a space's post and its replies are SPACE", async () => {
  const owner = await app.signUp('owner');
  const post = await owner.postIn(await owner.makeSpace('A club'), 'members only');
  expect(await toldOf(post, await owner.post('a', { replyToId: post.id }))).toEqual(
    Array(2).fill('post SPACE'),
  );
});

test('a post that is hidden whatever its audience counts as ONLY_ME', async () => {
  const [author, blocked, suspended] = await app.signUpAll('author', 'blocked', 'suspended');
  const [root, held, gone] = [
    await author.post('root'),
    await author.post('held'),
    await author.post('gone'),
  ];
  const hidden = [
    held,
    await author.post('under the held', { replyToId: held.id }),
    await author.post('under the deleted', { replyToId: gone.id }),
    await blocked.post('a', { replyToId: root.id }),
    await suspended.post('a', { audience: 'FOLLOWERS' }),
  ];
  await app.sql(`UPDATE posts SET moderation = 2 WHERE text = 'held'`);
  await Promise.all([author.deletePost(gone), author.act('block', blocked), app.staff.suspend(suspended)]);
  expect(await toldOf(...hidden)).toEqual(Array(5).fill('post ONLY_ME'));
});

test('a deleted post keeps its kind and has no audience', async () => {
  const author = await app.signUp('author');
  const post = await author.post('a', { kind: 'run' });
  await author.deletePost(post);
  expect(await toldOf(post)).toEqual(['run null']);
});

test('a webhook that is sent again has the audience of that moment', async () => {
  const receiver = await startReceiver(({ data }) => (data.postAudience === 'PUBLIC' ? 400 : 204));
  const author = await (await appFor(receiver)).signUp('author');
  const told = () =>
    receiver.requests
      .filter(({ type }) => type === 'post.created')
      .map(({ data }) => `${data.postKind} ${data.postAudience}`);
  const post = await author.post('a', { kind: 'run' });
  await expect.poll(told).toContain('run PUBLIC');
  await author.updatePost(post, { audience: 'ONLY_ME' });
  await expect.poll(told).toContain('run ONLY_ME');
});
