import { expect, onTestFinished, test, vi } from 'vitest';
import { gathered } from '../../platform/src/process/batch.ts';

const nextTurn = () => new Promise((resolve) => setImmediate(resolve));

/** The keys 1, 2 and 3 are asked for in turns of their own, and no call has ended. */
async function askInTurns() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const calls = [];
  const load = gathered(Infinity, (keys) => new Promise((_resolve, fail) => calls.push({ keys, fail })));
  for (const key of [1, 2, 3]) {
    load(key).catch(() => {});
    await nextTurn();
  }
  expect(calls.map(({ keys }) => keys)).toEqual([[1]]);
  return calls;
}

test('keys gather until the call under way has ended, even by failing', async () => {
  const calls = await askInTurns();
  calls[0].fail(new Error('A node is down'));
  await nextTurn().then(nextTurn);
  expect(calls[1].keys).toEqual([2, 3]);
});

test('keys wait for a slow call only for a moment', async () => {
  const calls = await askInTurns();
  vi.advanceTimersByTime(5);
  await nextTurn();
  expect(calls[1].keys).toEqual([2, 3]);
});
