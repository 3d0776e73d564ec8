import { expect, onTestFinished, test, vi } from 'vitest';
import { QUERIES_WHEN_SATURATED, Shedding } from '../../gateway/src/limits/shedding.ts';

test('only a process with no idle time sheds its queries, and it still takes writes', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  const usage = vi.spyOn(performance, 'eventLoopUtilization');
  onTestFinished(() => [clock, usage].forEach((spy) => spy.mockRestore()));
  const shedding = new Shedding(1000);
  for (let held = 0; held < QUERIES_WHEN_SATURATED; held++)
    void shedding.run('query', () => new Promise(() => {}));
  const outcomesAfter = (seconds, utilization) => {
    clock.mockReturnValue(seconds * 1000);
    usage.mockReturnValue({ utilization });
    return Promise.all(
      ['query', 'mutation'].map((kind) =>
        shedding.run(kind, async () => 'served').catch((error) => error.code),
      ),
    );
  };
  expect(await outcomesAfter(1, 0.5)).toEqual(['served', 'served']);
  expect(await outcomesAfter(2, 1)).toEqual(['UNAVAILABLE', 'served']);
  expect(await outcomesAfter(3, 0.5)).toEqual(['served', 'served']);
});
