import { expect, test } from 'vitest';
import { seededRandom } from '../../cli/src/demo/random.ts';
import { TIMELINE_READS, useApp } from '../support/app.ts';
import { cases } from '../support/long.ts';
import { TINY } from './world.ts';

const app = useApp(TINY);
const { seed: SEED, numRuns: ROUNDS } = cases(5);

const FEED_SQL = `SELECT text FROM posts WHERE deleted_at IS NULL AND (author_id = $1 OR author_id IN
  (SELECT other_id FROM relationships WHERE user_id = $1 AND state = 2 AND muted_at IS NULL)) ORDER BY id DESC, author_id DESC`;

// No model can say which of two racing requests wins, so the truth here is what Postgres holds afterwards.
test(
  'when clients race on the same few accounts, feeds end equal to one SQL query, and the audit is clean',
  async () => {
    const random = seededRandom(SEED);
    const oneOf = (items) => items[Math.floor(random() * items.length)];
    const accounts = await app.signUpAll(...Array(6).fill('racer'));
    let posts = 0;
    const moves = [
      ...[
        'follow',
        'follow',
        'follow',
        'follow',
        'unfollow',
        'removeFollower',
        'acceptFollowRequest',
        'mute',
        'unmute',
      ].map((name) => (me, other) => me.act(name, other)),
      ...Array(3).fill((me) => me.post(`post ${++posts}`)),
      ...Array(3).fill((me) => me.feed({ first: 2 })),
      (me) => me.post('deleted').then((post) => me.deletePost(post)),
      (me, other) => me.act('block', other).then(() => me.act('unblock', other)),
      (me) => me.update({ isPrivate: true }).then(() => me.update({ isPrivate: false })),
    ];
    const race = async () => {
      const script = Array.from({ length: 20 }, () => {
        const me = oneOf(accounts);
        return [oneOf(moves), me, oneOf(accounts.filter((other) => other !== me))];
      });
      for (const [move, me, other] of script)
        await move(me, other).catch((error) =>
          expect(error.code, error.message).toMatch(/FORBIDDEN|NOT_FOUND/),
        );
    };
    for (let round = 0; round < ROUNDS; round++) {
      await Promise.all(Array.from({ length: 8 }, race));
      await app.drain();
      for (const account of accounts)
        expect(await account.wholeFeed(4)).toEqual(
          (await app.sql(FEED_SQL, account.rowId)).map(({ text }) => text),
        );
    }
    expect(await app.metric(TIMELINE_READS)).toBeGreaterThan(10 * ROUNDS);
    expect((await app.cli(['audit'])).stdout).toMatch(/Differences: 0\./);
  },
  ROUNDS * 24_000,
);
