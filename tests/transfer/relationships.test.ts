import { expect, test } from 'vitest';
import { inboxOf } from '../support/activity.ts';
import { startApp, useApp } from '../support/app.ts';
import { readerFollowing } from '../support/cast.ts';
import { outcomeOf } from '../support/spaces.ts';
import { contentsOf, folderWith, load } from './files.ts';

const app = useApp();

const postsOf = async (author) => [
  await author.post('a', { audience: 'FOLLOWERS' }),
  await author.post('b', { audience: 'CLOSE_FRIENDS' }),
];
const reportsOf = (client, posts) => Promise.all(posts.map((post) => outcomeOf(client.report(post))));

test("an export keeps a follower's choices, and what each side of a block can report", async () => {
  const [fan, author, friend] = await readerFollowing(app, 'author', 'friend');
  await fan.updateFollow(author, { showsReposts: false, notifiesOfPosts: true });
  await friend.follow(fan);
  await friend.setCloseFriend(fan);
  const [ofFan, ofFriend] = [await postsOf(fan), await postsOf(friend)];
  await fan.act('block', friend);
  const later = await postsOf(friend);
  const [all, own] = [await folderWith(), await folderWith()];
  await Promise.all([app.cli(['export', all]), app.cli(['export', own, '--subject', fan.subject])]);
  expect((await contentsOf(own))['blocks.jsonl']).not.toContain('close_friend');

  const copy = await startApp();
  expect(await copy.cli(['import', 'all', all])).toMatchObject({ exitCode: 0 });
  const [newFan, newAuthor, newFriend] = await Promise.all(
    [fan, author, friend].map(({ subject }) => copy.signInExisting(subject)),
  );
  expect(await reportsOf(newFan, [...ofFriend, ...later])).toEqual(['ok', 'ok', 'NOT_FOUND', 'NOT_FOUND']);
  expect(await reportsOf(newFriend, ofFan)).toEqual(['ok', 'NOT_FOUND']);
  expect(await newFan.view(author, 'relationship { showsReposts }')).toEqual({
    relationship: { showsReposts: false },
  });
  await newAuthor.post('hello');
  await copy.drain();
  expect(await inboxOf(newFan)).toEqual([`POSTED by ${author.handle}: hello`]);
});

test('an imported block lets each side report what it could see until then, for as long as it stands', async () => {
  const [ann, bob] = await readerFollowing(app, 'bob');
  await bob.follow(ann);
  await bob.setCloseFriend(ann);
  const [ofAnn, ofBob, kept] = [await postsOf(ann), await postsOf(bob), await postsOf(bob)];
  await load(app, 'blocks', `user,target,created_at\n${ann.subject},${bob.subject},2020-01-01`);
  expect(await reportsOf(ann, [...ofBob, ...(await postsOf(bob))])).toEqual([
    'ok',
    'ok',
    'NOT_FOUND',
    'NOT_FOUND',
  ]);
  expect(await reportsOf(bob, ofAnn)).toEqual(['ok', 'NOT_FOUND']);
  await load(app, 'blocks', 'target\nanother', { as: ann.subject, sync: true, force: true });
  await ann.act('block', bob);
  expect(await reportsOf(ann, kept)).toEqual(['NOT_FOUND', 'NOT_FOUND']);
});
