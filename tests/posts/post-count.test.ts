import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { differencesIn } from '../support/audit.ts';
import { ofUser } from '../support/client.ts';

const app = useApp();

test('postCount is what `posts` lists for the caller, through every kind of change', async () => {
  const [ann, friend, follower, blocked] = await app.signUpAll('ann', 'friend', 'follower', 'blocked');
  await Promise.all([friend.follow(ann), follower.follow(ann), ann.act('block', blocked)]);
  await ann.setCloseFriend(friend);
  const viewers = [app.staff, ann, friend, follower, app.signedOut, blocked];
  async function expectCounts(expected) {
    expect(await Promise.all(viewers.map(async (it) => (await it.view(ann, 'postCount')).postCount))).toEqual(
      expected,
    );
    expect(
      await Promise.all(viewers.map(async (it) => (await it.entries(ofUser(ann, 'posts'))).length)),
    ).toEqual(expected);
  }
  const importing = async (rows, ...flags) => {
    const input = [
      'id,author,created_at,text,audience',
      ...rows.map(([id, audience]) => `${id},${ann.subject},2024-03-04,${id},${audience}`),
    ].join('\n');
    expect(await app.cli(['import', 'posts', '-', ...flags], { input })).toMatchObject({ exitCode: 0 });
  };

  await importing([
    ['a', 'public'],
    ['b', 'followers'],
    ['c', 'only_me'],
  ]);
  await expectCounts([3, 3, 2, 2, 1, 0]);
  await importing(
    [
      ['a', 'close_friends'],
      ['c', 'public'],
    ],
    '--sync',
    '--force',
  );
  await expectCounts([2, 2, 2, 1, 1, 0]);
  const [post, other] = [
    await ann.post('d', { audience: 'ONLY_ME' }),
    await ann.post('e', { audience: 'FOLLOWERS' }),
  ];
  await ann.reply(post, 'a reply');
  await expectCounts([4, 4, 3, 2, 1, 0]);
  await ann.updatePost(post, { audience: 'PUBLIC' });
  await ann.deletePost(other);
  await expectCounts([3, 3, 3, 2, 2, 0]);
  await ann.update({ isPrivate: true });
  await expectCounts([3, 3, 3, 2, 0, 0]);

  await app.drain();
  expect(await differencesIn(app)).toEqual([]);
  await app.sql('UPDATE post_counts SET for_close_friends = 0 WHERE user_id = $1', ann.rowId);
  expect((await app.cli(['audit', '--repair'])).stdout).toContain('post-count');
  await expectCounts([3, 3, 3, 2, 0, 0]);
});
