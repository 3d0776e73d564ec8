import { WAITING_IN_OVERLOAD } from '@fanline/platform';
import { expect, onTestFinished, test, vi } from 'vitest';
import { QUERIES_PER_TURN, Shedding } from '../../gateway/src/limits/shedding.ts';

const serve = (shedding, kind, client, note = () => {}) =>
  shedding.enter(kind, client).then(
    (leave) => {
      note(client);
      leave();
      return 'served';
    },
    (error) => error.code,
  );

test('a burst of queries is served, and only a queue that lasts sheds them, while writes go on', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const shedding = new Shedding(1000);
  const run = (kind) => serve(shedding, kind, 'client');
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

test('the client with the most queries waiting is refused first, and another is served ahead of it', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const shedding = new Shedding(1000);
  const served = [];
  const run = (client) => serve(shedding, 'query', client, () => served.push(client));
  const greedy = Array.from({ length: 2 * WAITING_IN_OVERLOAD }, () => run('greedy'));
  clock.mockReturnValue(2000);
  expect(await Promise.all([run('other'), run('greedy'), greedy.at(-1)])).toEqual([
    'served',
    'UNAVAILABLE',
    'UNAVAILABLE',
  ]);
  expect(served.indexOf('other')).toBe(QUERIES_PER_TURN + 1);
  await Promise.all(greedy);
});
