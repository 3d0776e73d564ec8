import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Budget } from '../../platform/src/graphql/budget.ts';
import { Meter, WORK } from '../../platform/src/limits/meter.ts';
import { batchOf, walk } from '../../platform/src/graphql/walk.ts';

/** The numbers from 1 to `length`, of which `isShown` picks some. It counts what is asked of it. */
function numbers(length, isShown) {
  const asked = { batches: 0, rows: 0 };
  const source = async (after, limit) => {
    const rows = Array.from({ length: Math.min(limit, length - after) }, (_, index) => after + index + 1);
    asked.batches++;
    asked.rows += rows.length;
    return batchOf(rows, limit);
  };
  return { asked, start: 0, source, keep: async (rows) => rows.filter(isShown) };
}

test('pages of any size give every shown row once and in order', async () => {
  const property = fc.asyncProperty(
    fc.array(fc.boolean(), { maxLength: 300, size: 'max' }),
    fc.integer({ min: 1, max: 40 }),
    async (shown, size) => {
      const list = numbers(shown.length, (row) => shown[row - 1]);
      const found = [];
      for (let page = { items: Array(size) }; page.items.length === size; found.push(...page.items))
        page = await walk(new Budget(), { ...list, start: found.at(-1) ?? 0 }, size);
      expect(found).toEqual(shown.flatMap((isShown, index) => (isShown ? [index + 1] : [])));
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('a walk stops after 20,000 hidden rows, in few batches, at a position that leads on', async () => {
  const list = numbers(30_000, (row) => row === 30_000);
  const first = await walk(new Budget(), list, 10);
  expect(first).toEqual({ items: [], stoppedAt: 20_010 });
  expect(list.asked.batches).toBeLessThan(30);
  expect(await walk(new Budget(), { ...list, start: first.stoppedAt }, 10)).toEqual({
    items: [30_000],
    stoppedAt: null,
  });
});

test('a walk that is late stops short, but not before 200 hidden rows', async () => {
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const budget = new Budget(new Meter(undefined, 1000));
  clock.mockReturnValue(600);
  const after = (hidden) =>
    walk(
      budget,
      numbers(hidden + 1, (row) => row > hidden),
      10,
    );
  expect(await after(199)).toEqual({ items: [200], stoppedAt: null });
  expect(await after(5000)).toEqual({ items: [], stoppedAt: 210 });
});

test('each row is charged, whether the rules or the source leave it out', async () => {
  const list = numbers(5000, () => false);
  const filtering = async (...call) => ({ ...(await list.source(...call)), candidates: [] });
  for (const source of [list.source, filtering]) {
    const meter = new Meter();
    const charge = vi.spyOn(meter, 'charge');
    await walk(new Budget(meter), { ...list, source }, 10);
    expect(charge.mock.calls.reduce((sum, [work]) => sum + work, 0)).toBeGreaterThan(4000 * WORK.row);
  }
});

test('only the first few short reads of an operation run at once', () => {
  const budget = new Budget();
  expect(budget.takeShortRead(501)).toBe(false);
  const atOnce = Array.from({ length: 100 }, () => budget.forOneList().takeShortRead(200));
  expect(atOnce.filter(Boolean)).toHaveLength(25);
});

test('lists that run side by side share the budget, and each still gets its first batch', async () => {
  const budget = new Budget();
  const hidden = numbers(1_000_000, () => false);
  await Promise.all(Array.from({ length: 100 }, () => walk(budget, hidden, 10)));
  expect(hidden.asked.rows).toBeLessThanOrEqual(20_000 + 100 * 10);
  expect(hidden.asked.batches).toBeLessThanOrEqual(500 + 100);
  const shown = numbers(50, () => true);
  expect(await walk(budget, shown, 3)).toEqual({ items: [1, 2, 3], stoppedAt: null });
});
