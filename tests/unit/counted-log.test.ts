import { logCounted } from '@fanline/platform';
import { expect, onTestFinished, test, vi } from 'vitest';

function watchedLog() {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const lines = [];
  return { lines, log: { warn: (line) => lines.push(line) } };
}

test('a cause is logged at once, and its repeats as one line every ten seconds', () => {
  const runtime = watchedLog();
  for (let time = 0; time < 500; time++) logCounted(runtime, 'refused', 'expired');
  expect(runtime.lines).toEqual([{ cause: 'expired', count: 1 }]);
  vi.advanceTimersByTime(60_000);
  logCounted(runtime, 'refused', 'expired');
  expect(runtime.lines.map(({ count }) => count)).toEqual([1, 499, 1]);
});

test('causes that a client makes up cannot flood the log', () => {
  const runtime = watchedLog();
  for (let time = 0; time < 500; time++) logCounted(runtime, 'refused', `${time} ${'x'.repeat(9000)}`);
  vi.advanceTimersByTime(60_000);
  expect(JSON.stringify(runtime.lines).length).toBeLessThan(4000);
  expect(runtime.lines.reduce((sum, { count }) => sum + count, 0)).toBe(500);
});
