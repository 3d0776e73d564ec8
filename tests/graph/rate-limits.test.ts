import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../cli/src/local/server-process.ts';
import { startApp, useApp } from '../support/app.ts';
import { Client } from '../support/client.ts';

const app = useApp({
  RATE_LIMITS: 'on',
  FOLLOWS_PER_MINUTE: '6',
  REFOLLOWS_PER_HOUR: '2',
  POSTS_PER_MINUTE: '3',
  EDITS_PER_MINUTE: '1',
  REPOSTS_PER_MINUTE: '1',
  REACTIONS_PER_MINUTE: '1',
  CLOSE_FRIENDS_PER_MINUTE: '1',
});
const LIMITED = {
  code: 'RATE_LIMITED',
  retryAfterSeconds: expect.toSatisfy((seconds) => seconds >= 1 && seconds <= 86_400),
};

test('follows are limited across processes, before the write, and a repeat is free', async () => {
  const second = await app.launchGateway();
  onTestFinished(() => second.stop());
  const [fan, last, ...stars] = await app.signUpAll(...Array(8).fill('user'));
  const elsewhere = new Client(`${second.url}/graphql`, fan.headers);
  for (const [index, star] of stars.entries()) await (index % 2 ? fan : elsewhere).follow(star);
  await expect(fan.follow(last)).rejects.toMatchObject(LIMITED);
  expect(await fan.follow(stars[0])).toMatchObject({ me: { followingCount: 6 } });
  expect(await fan.act('unfollow', stars[0])).toMatchObject({ me: { followingCount: 5 } });
});

test('following one account again and again is braked', async () => {
  const [fan, star, other] = await app.signUpAll('fan', 'star', 'other');
  for (let round = 0; round < 3; round++) await fan.follow(star).then(() => fan.act('unfollow', star));
  await expect(fan.follow(star)).rejects.toMatchObject(LIMITED);
  expect(await fan.follow(other)).toMatchObject({ me: { followingCount: 1 } });
});

test('posts are limited, and retries of one post count once', async () => {
  const author = await app.signUp();
  await Promise.all(Array.from({ length: 6 }, () => author.post('first', { clientId: 'key' })));
  await author.postMany('more', 2);
  await expect(author.post('too many')).rejects.toMatchObject(LIMITED);
  expect(await author.post('first', { clientId: 'key' })).toMatchObject({ text: 'first' });
  expect(await author.view(author, 'postCount')).toEqual({ postCount: 3 });
});

test('edits, reposts, reactions and close friends are limited, and neither a repeat nor taking one back is', async () => {
  const [me, ...fans] = await app.signUpAll('me', 'fan', 'fan');
  const posts = [await me.post('one'), await me.post('two')];
  for (const fan of fans) await fan.follow(me);
  for (const [act, takeBack] of [
    [(at) => me.mark('repost', posts[at]), () => me.mark('undoRepost', posts[0])],
    [(at) => me.mark('react', posts[at]), () => me.mark('unreact', posts[0])],
    [(at) => me.setCloseFriend(fans[at]), () => me.setCloseFriend(fans[0], false)],
    [
      (at) => me.updatePost(posts[at], { text: 'edited' }),
      () => me.updatePost(posts[0], { audience: 'ONLY_ME' }),
    ],
  ]) {
    await act(0);
    await expect(act(1)).rejects.toMatchObject(LIMITED);
    await act(0).then(takeBack);
  }
});

test('the daily limit and MAX_FOLLOWING hold, also with Redis down and against a race', async () => {
  const REDIS_URL = `redis://127.0.0.1:${await freePort()}`;
  const own = await startApp({ RATE_LIMITS: 'on', FOLLOWS_PER_DAY: '5', MAX_FOLLOWING: '2', REDIS_URL });
  const [fan, ...stars] = await own.signUpAll(...Array(7).fill('user'));
  const outcomes = await Promise.allSettled(stars.slice(1).map((star) => fan.follow(star)));
  expect(outcomes.map(({ reason }) => reason?.code ?? 'followed').toSorted()).toEqual([
    ...Array(3).fill('LIMIT_EXCEEDED'),
    'followed',
    'followed',
  ]);
  await expect(fan.follow(stars[0])).rejects.toMatchObject(LIMITED);
});
