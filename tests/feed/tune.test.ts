import { planThresholds } from '@fanline/feed';
import { expect, test } from 'vitest';
import { importRows } from '../../cli/src/transfer/import.ts';
import { useApp } from '../support/app.ts';

const app = useApp({}, { workers: false });

test('the recommended threshold pulls the accounts that are cheaper to pull, and never allows a long fan-out', () => {
  const authors = [
    { followers: 60_000, accounts: 1, posts: 1 },
    { followers: 3000, accounts: 1, posts: 100_000 },
    { followers: 150, accounts: 100_000, posts: 100_000 },
  ];
  const bestAt = (pushMicros, pullMicros) =>
    planThresholds(authors, { pushMicros, pullMicros }, 10, 10_000).best;
  expect([bestAt(1, 1), bestAt(1, 100_000), bestAt(20, 10_000_000)]).toEqual([200, 100_000, 200]);
});

test('tune measures on the data and leaves nothing behind', async () => {
  expect(await app.cli(['tune'])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('no follows'),
  });
  await importRows(app.config, {
    follows: Array.from({ length: 150 }, (_, fan) => ({ follower: fan, followee: 'star' })),
  });
  const { stdout } = await app.cli(['tune']);
  expect(stdout).toMatch(/^ +100 +1 .*\n +200 +0 /m);
  expect(stdout).toMatch(/Recommended: FANOUT_THRESHOLD=\d+/);
  expect(await app.platform.redis.keys(`${app.config.STORE_PREFIX}:*`)).toEqual([]);
});
