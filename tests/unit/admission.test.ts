import { setImmediate } from 'node:timers/promises';
import {
  HEAVY_MS,
  LONGEST_WAIT_MS,
  Meter,
  ROUND_ALONE_MS,
  ROUND_MS,
  SIGNED_OUT,
  WAITING_IN_OVERLOAD,
  WORK,
} from '@fanline/platform';
import { beforeEach, expect, test, vi } from 'vitest';
import { Admission, QUERIES_PER_TURN } from '../../gateway/src/limits/admission.ts';

let admission, clock;
beforeEach(() => {
  admission = new Admission({ MAX_IN_FLIGHT: 100 }, { isPublic: true });
  clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  return () => clock.mockRestore();
});

const shareOf = (client) => admission.shareOf(SIGNED_OUT, client);
const outcomeOf = (work) =>
  work.then(
    () => 'served',
    (error) => error.why ?? error.code,
  );
const query = (client, note = () => {}) =>
  outcomeOf(admission.awaitTurn(shareOf(client)).then(() => note(client)));

function heavy(client) {
  shareOf(client).charge(2 * HEAVY_MS);
  return shareOf(client);
}

/** Asks for steps of a millisecond that never end, and gives how many of them start together. */
async function firstRoundOf(meter) {
  let started = 0;
  for (let step = 0; step < 100; step++) meter.step(1, () => new Promise(() => started++)).catch(() => {});
  while (started === 0) await setImmediate();
  meter.watchers.push(() => true);
  return started;
}

test('a burst of queries is served, and only a queue that lasts sheds them', async () => {
  const burst = async () =>
    new Set(
      await Promise.all(
        Array.from({ length: QUERIES_PER_TURN + 2 * WAITING_IN_OVERLOAD }, () => query('client')),
      ),
    );

  const first = burst();
  clock.mockReturnValue(2000);
  expect(await query('client')).toBe('UNAVAILABLE');
  expect(await first).toEqual(new Set(['served']));

  // The overload outlasts a queue that has only just emptied.
  expect(await burst()).toEqual(new Set(['served', 'UNAVAILABLE']));
  clock.mockReturnValue(4000);
  expect(await burst()).toEqual(new Set(['served']));
});

test('the client with the most queries waiting is refused first, and another is served ahead of it', async () => {
  const served = [];
  const run = (client) => query(client, () => served.push(client));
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

test('one caller can hold only half of MAX_IN_FLIGHT', () => {
  const leaves = Array.from({ length: 50 }, () => admission.enter(shareOf('greedy')));
  expect(() => admission.enter(shareOf('greedy'))).toThrow('busy');
  admission.enter(shareOf('other'))();
  leaves[0]();
  expect(admission.enter(shareOf('greedy'))).toBeTypeOf('function');
});

test("a heavy caller's steps run in rounds, which are shorter beside another caller", async () => {
  expect(await firstRoundOf(new Meter(heavy('alone')))).toBe(ROUND_ALONE_MS);
  admission.enter(shareOf('light'))();
  expect(await firstRoundOf(new Meter(heavy('beside')))).toBe(ROUND_MS);
});

test("a light caller's steps run at once, until their operation has grown large", async () => {
  expect(await firstRoundOf(new Meter(shareOf('light')))).toBe(16);
});

test('a caller is heavy by its work and not by its number of operations, and is forgiven in seconds', () => {
  for (let count = 0; count < 50; count++) new Meter(shareOf('many')).charge(1);
  new Meter(shareOf('one')).charge(200);
  expect([shareOf('many').isHeavy, shareOf('one').isHeavy]).toEqual([false, true]);
  clock.mockReturnValue(2000);
  admission.enter(shareOf('one'));
  expect(shareOf('one').isHeavy).toBe(false);
});

test("a heavy caller's oldest operation goes first, and one that gets no turn is refused", async () => {
  const share = heavy('greedy');
  const older = new Meter(share);
  clock.mockReturnValue(1);
  const newer = outcomeOf(new Meter(share).step(ROUND_ALONE_MS, async () => {}));
  const second = async () => void clock.mockReturnValue(LONGEST_WAIT_MS / 2 + performance.now() + 1);
  const steps = Array.from({ length: 4 }, () => outcomeOf(older.step(ROUND_ALONE_MS, second)));
  expect(await Promise.all([newer, ...steps])).toEqual(['crowded', ...Array(4).fill('served')]);
});

test("while a heavy caller's step is overdue, only steps of the same operation start", async () => {
  const share = heavy('greedy');
  const [older, started] = [new Meter(share), []];
  clock.mockReturnValue(1);
  let finish;
  const overdue = older.step(ROUND_ALONE_MS, () => new Promise((resolve) => (finish = resolve)));
  const newer = new Meter(share).step(1, async () => started.push('newer'));
  await older.step(1, async () => started.push('older'));
  await older.step(1, async () => started.push('older'));
  finish();
  await Promise.all([overdue, newer]);
  expect(started).toEqual(['older', 'older', 'newer']);
});

test('rounds hold fewer steps of an operation whose steps have cost more than they named', async () => {
  const meter = new Meter(heavy('greedy'));
  await meter.step(1, async () => meter.countKeys(2.9 / WORK.key));
  expect(await firstRoundOf(meter)).toBeLessThan(ROUND_ALONE_MS / 2);
});

test.each([
  [{ RATE_LIMITS: true, REQUESTS_PER_MINUTE: 3000 }, 50],
  [{ RATE_LIMITS: true, REQUESTS_PER_MINUTE: 30_000 }, 5],
  [{ RATE_LIMITS: false }, 0],
])(
  'with %o, 5 ms of work cost a heavy caller a rest of %s ms beside others, and none alone',
  (limits, ms) => {
    admission = new Admission({ MAX_IN_FLIGHT: 100, ...limits }, { isPublic: true });
    const share = heavy('greedy');
    share.charge(5);
    expect(share.restMs).toBe(0);
    admission.enter(shareOf('light'))();
    expect(share.restMs).toBe(ms);
  },
);

test('a round ends early when a step takes longer than its work says', async () => {
  const meter = new Meter(heavy('greedy'));
  let started = 0;
  const slow = async () => clock.mockReturnValue(++started * ROUND_ALONE_MS);
  const steps = Array.from({ length: 5 }, () => meter.step(0.01, slow));
  await steps[0];
  await setImmediate();
  expect(started).toBeLessThan(3);
  await Promise.all(steps);
});

test('a costly function is charged by its real time, and others run between its calls', async () => {
  const meter = new Meter(shareOf('greedy'));
  let calls = 0;
  const costly = (item) => (clock.mockReturnValue(++calls * 5), item);
  const items = Array.from({ length: 50 }, (_, at) => at);
  const maps = [meter.map(items, costly), meter.map(items, costly)];
  expect(calls).toBe(1);
  expect(await Promise.all(maps)).toEqual([items, items]);
  expect(shareOf('greedy').isHeavy).toBe(true);
});

test('a step may wait for another step of its own operation', async () => {
  const meter = new Meter(heavy('greedy'));
  expect(await meter.step(ROUND_ALONE_MS, () => meter.step(1, async () => 'inner'))).toBe('inner');
});

test('the steps of a write neither wait nor stop, and those after it do', async () => {
  const meter = new Meter(heavy('greedy'));
  meter.watchers.push(() => true);
  const step = vi.fn(async () => {});
  const writing = meter.withoutStopping(() => meter.step(1, step));
  expect(step).toHaveBeenCalledOnce();
  expect([await outcomeOf(writing), await outcomeOf(meter.step(1, step))]).toEqual(['served', 'gone']);
});
