import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';

const app = useApp();
const LIST = 'closeFriends LIST()';

async function closePair() {
  const [owner, friend] = await app.signUpAll('owner', 'friend');
  await friend.follow(owner);
  await owner.setCloseFriend(friend);
  return [owner, friend];
}

test('only a follower can be a close friend, and only the owner is told', async () => {
  const [owner, friend] = await closePair();
  const [later, stranger] = await app.signUpAll('later', 'stranger');
  await expect(owner.setCloseFriend(stranger)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  await later.follow(owner);
  for (const other of [later, friend]) await owner.setCloseFriend(other);
  expect(await owner.people(LIST, 1)).toEqual([later.handle, friend.handle]);
  const views = [
    await owner.view(friend, 'relationship { closeFriend }'),
    await friend.view(owner, 'relationship { closeFriend }'),
  ];
  expect(views.map(({ relationship }) => relationship.closeFriend)).toEqual([true, false]);
});

test.each([
  ['unfollowing', (owner, friend) => friend.act('unfollow', owner)],
  ['removing the follower', (owner, friend) => owner.act('removeFollower', friend)],
  [
    "the owner's block",
    (owner, friend) => owner.act('block', friend).then(() => owner.act('unblock', friend)),
  ],
  [
    "the friend's block",
    (owner, friend) => friend.act('block', owner).then(() => friend.act('unblock', owner)),
  ],
  [
    'an imported block',
    async (owner, friend) => {
      await app.cli(['import', 'blocks', '-'], { input: `user,target\n${friend.subject},${owner.subject}` });
      await friend.act('unblock', owner);
    },
  ],
])('%s ends it, and a new follow does not bring it back', async (_title, end) => {
  const [owner, friend] = await closePair();
  const post = await owner.post('inner circle', { audience: 'CLOSE_FRIENDS' });
  expect(await friend.viewPost(post)).toEqual({ text: 'inner circle' });
  await end(owner, friend);
  await friend.follow(owner);
  expect([await owner.people(LIST), await friend.viewPost(post)]).toEqual([[], null]);
});

test("the owner's own unfollow leaves it, and a race with the friend's leaves none without a follow", async () => {
  const [owner, friend] = await closePair();
  await owner.follow(friend).then(() => owner.act('unfollow', friend));
  expect(await owner.people(LIST)).toEqual([friend.handle]);
  for (let round = 0; round < 15; round++) {
    await friend.act('unfollow', owner).then(() => friend.follow(owner));
    await Promise.allSettled([owner.setCloseFriend(friend), friend.act('unfollow', owner)]);
    expect(await owner.people(LIST)).toEqual([]);
  }
});

test.each([0, 1])('deleting either account clears both rows (%i)', async (which) => {
  const pair = await closePair();
  await pair[which].deleteAccount();
  await app.drain();
  const ids = pair.map(({ rowId }) => rowId);
  expect(
    await app.sql(
      'SELECT FROM relationships WHERE user_id = ANY($1) AND (close_friend_of OR close_friend_at IS NOT NULL)',
      ids,
    ),
  ).toEqual([]);
});
