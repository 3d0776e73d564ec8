import { expect, onTestFinished, test, vi } from 'vitest';
import { QUERIES_PER_TURN, Shedding, WAITING_IN_OVERLOAD } from '../../gateway/src/limits/shedding.ts';

test('a burst of queries is served, and only a queue that lasts sheds them, while writes go on', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const shedding = new Shedding(1000);
  const run = (kind) => shedding.run(kind, async () => 'served').catch((error) => error.code);
  const burst = async () =>
    new Set(
      await Promise.all(
        Array.from({ length: QUERIES_PER_TURN + 2 * WAITING_IN_OVERLOAD }, () => run('query')),
      ),
    );

  const first = burst();
  clock.mockReturnValue(2000);
  expect(await Promise.all([run('query'), run('mutation')])).toEqual(['UNAVAILABLE', 'served']);
  expect(await first).toEqual(new Set(['served']));

  // The overload outlasts a queue that has only just emptied.
  expect(await burst()).toEqual(new Set(['served', 'UNAVAILABLE']));
  clock.mockReturnValue(4000);
  expect(await burst()).toEqual(new Set(['served']));
});
