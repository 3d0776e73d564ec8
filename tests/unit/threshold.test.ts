import { expect, test } from 'vitest';
import { planThresholds } from '../../subgraphs/feed/src/timelines/tune.ts';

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
