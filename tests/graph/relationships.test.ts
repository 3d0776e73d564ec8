import { expect, test } from 'vitest';
import { useApp } from '../support/app.ts';
import { handles, USER_PAGE } from '../support/client.ts';

const app = useApp();
const ownList = async (client, list) =>
  handles((await client.ask(`{ list: ${list} { ${USER_PAGE} } }`)).list);
const followerCount = async (user) => (await app.staff.view(user, 'followerCount')).followerCount;
const many = (count) => app.signUpAll(...Array(count).fill('fan'));

test('a follow shows at once to its maker, and to others after the workers have run', async () => {
  const [fan, star] = await app.signUpAll('fan', 'star');
  await app.pauseWorkers();
  expect(await fan.follow(star)).toMatchObject({
    user: { relationship: { following: true } },
    me: { followingCount: 1 },
  });
  expect(await fan.follow(star)).toMatchObject({ me: { followingCount: 1 } });
  expect(await fan.list(fan, 'following')).toEqual([star.handle]);
  expect(await app.sql('SELECT kind FROM outbox WHERE user_id = $1', fan.rowId)).toEqual([
    { kind: 'follow.started' },
  ]);
  await app.startWorkers();
  await app.drain();
  expect([await fan.list(star, 'followers'), await followerCount(star)]).toEqual([[fan.handle], 1]);
});

test('a mutation refuses oneself, a missing account and a follow across a block', async () => {
  const [a, b] = await app.signUpAll('a', 'b');
  await expect(a.follow(a)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'userId' });
  await expect(a.follow({ id: 'u1' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await expect(a.act('acceptFollowRequest', b)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  await Promise.all([a.act('block', b), b.act('block', a)]);
  await a.act('unblock', b);
  for (const [from, to] of [
    [a, b],
    [b, a],
  ])
    await expect(from.follow(to)).rejects.toMatchObject({ code: 'FORBIDDEN' });
  expect([await ownList(a, 'blockedUsers'), await ownList(b, 'blockedUsers')]).toEqual([[], [a.handle]]);
});

test('a private account accepts or declines requests', async () => {
  const owner = await app.signUp('owner', { isPrivate: true });
  const [a, b, c] = await many(3);
  for (const fan of [a, b, c])
    expect((await fan.follow(owner)).user.relationship).toMatchObject({ following: false, requested: true });
  await app.drain();
  expect(await ownList(owner, 'followRequests')).toEqual([c.handle, b.handle, a.handle]);
  await app.pauseWorkers();
  expect((await owner.act('acceptFollowRequest', a)).user.relationship).toMatchObject({
    followedBy: true,
    requestedBy: false,
  });
  await owner.act('acceptFollowRequest', a);
  await owner.act('removeFollower', b);
  expect(await ownList(owner, 'followRequests')).toEqual([c.handle]);
});

test('going public accepts the requests made before, and not those made after going private again', async () => {
  const owner = await app.signUp('owner', { isPrivate: true });
  const [unindexed, later, ...early] = await many(62);
  await Promise.all(early.map((fan) => fan.follow(owner)));
  await app.drain();
  await app.pauseWorkers();
  await unindexed.follow(owner);
  await owner.update({ isPrivate: false });
  await owner.update({ isPrivate: true });
  await later.follow(owner);
  await app.startWorkers();
  await app.drain();
  expect([await followerCount(owner), await ownList(owner, 'followRequests')]).toEqual([61, [later.handle]]);
});

test('a timed mute ends by itself', async () => {
  const [reader, author] = await app.signUpAll('reader', 'author');
  await reader.follow(author);
  const written = await author.postMany('post', 3);
  const muteUntil = (until) =>
    reader.ask('mutation ($id: ID!, $until: DateTime) { mute(userId: $id, until: $until) { me { id } } }', {
      id: author.id,
      until,
    });
  for (const until of ['tomorrow', '2030-02-30T00:00:00Z', '2030-01-01T00:00:00', 5]) {
    await expect(muteUntil(until)).rejects.toMatchObject({ code: 'BAD_USER_INPUT', field: 'until' });
  }
  await muteUntil('2999-01-01T02:00:00+02:00');
  expect([await reader.wholeFeed(), await ownList(reader, 'mutedUsers')]).toEqual([[], [author.handle]]);
  await muteUntil(new Date(Date.now() + 300).toISOString());
  await expect.poll(() => reader.wholeFeed(1)).toEqual(written);
  expect(await ownList(reader, 'mutedUsers')).toEqual([]);
});

test('friends and followersYouKnow give the same from either side', async () => {
  const [owner, viewer] = await app.signUpAll('owner', 'viewer');
  const [fans, idols] = [await many(8), await many(6)];
  for (const fan of fans) await fan.follow(owner);
  const known = fans.slice(1, 6);
  await Promise.all(known.flatMap((fan) => [owner.follow(fan), viewer.follow(fan)]));
  await app.drain();
  const both = async () => [
    await viewer.list(owner, 'friends', 2),
    await viewer.list(owner, 'followersYouKnow', 2),
  ];
  const expected = known.map(({ handle }) => handle).toReversed();
  expect(await both()).toEqual([expected, expected]);
  // Now the followers are the smaller side.
  await Promise.all(idols.flatMap((idol) => [owner.follow(idol), viewer.follow(idol)]));
  expect(await both()).toEqual([expected, expected]);
});

test('a list stays full while its index is stale, and gives up with a cursor rather than read all of it', async () => {
  const [star, first, last] = await app.signUpAll('star', 'first', 'last');
  await Promise.all([first.follow(star), last.follow(first).then(() => last.follow(star))]);
  await app.drain();
  await app.sql(
    `UPDATE followers SET since = '2000-01-01' WHERE user_id = $1 AND follower_id = $2`,
    star.rowId,
    first.rowId,
  );
  await app.sql(
    `INSERT INTO followers (user_id, follower_id, since, version, state) SELECT $1, n, '2010-01-01', 1, 2 FROM generate_series(1, 25000) AS n`,
    star.rowId,
  );
  await app.sql('UPDATE follower_counts SET count = count + 25000 WHERE user_id = $1', star.rowId);
  const page = await star.page(star, 'followers', { first: 2 });
  expect([handles(page), page.pageInfo.hasNextPage]).toEqual([[last.handle], true]);
  expect(handles(await star.page(star, 'followers', { after: page.pageInfo.endCursor }))).toEqual([
    first.handle,
  ]);
  // Walking the followers would have given up too.
  expect(await last.list(star, 'followersYouKnow')).toEqual([first.handle]);
  await app.sql('DELETE FROM followers WHERE user_id = $1 AND follower_id <= 25000', star.rowId);
});

test('counts neither drift nor go negative when follows repeat and endings race', async () => {
  const [star, ...fans] = await many(51);
  await Promise.all(fans.flatMap((fan) => [fan.follow(star), fan.follow(star)]));
  await Promise.all(
    fans
      .slice(20)
      .flatMap((fan) => [
        fan.act('unfollow', star),
        star.act('removeFollower', fan),
        star.act('block', fan),
        fan.follow(star).catch(() => {}),
      ]),
  );
  await app.drain();
  expect([await followerCount(star), (await star.list(star, 'followers')).length]).toEqual([20, 20]);
});

test('a follow ends after 50 rounds, with the workers restarted midway', async () => {
  const [fan, star] = await app.signUpAll('fan', 'star');
  await star.post('hello');
  for (let round = 0; round < 50; round++) {
    await fan.follow(star);
    if (round === 20) await app.stopWorkers();
    if (round === 30) await app.startWorkers();
    await fan.act('unfollow', star);
  }
  await app.drain();
  expect(await fan.view(fan, `follows(userId: "${star.id}") followingCount`)).toEqual({
    follows: false,
    followingCount: 0,
  });
  expect([
    await followerCount(star),
    await fan.list(star, 'followers'),
    await fan.list(fan, 'following'),
    await fan.wholeFeed(),
  ]).toEqual([0, [], [], []]);
});
