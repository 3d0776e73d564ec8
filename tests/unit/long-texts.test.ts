import { expect, test, vi } from 'vitest';
import { chargeAnswer } from '../../gateway/src/limits/answer.ts';
import { Budget } from '../../platform/src/graphql/budget.ts';
import { batchOf, walk } from '../../platform/src/graphql/walk.ts';
import { LongTexts } from '../../platform/src/limits/long-texts.ts';
import { Meter } from '../../platform/src/limits/meter.ts';
import { Memory } from '../../platform/src/memory/memory.ts';
import { notedOnRow } from '../../platform/src/memory/weight.ts';
import { matcherOf } from '../../subgraphs/posts/src/muted-words/match.ts';
import { tagsIn } from '../../subgraphs/posts/src/tags/find.ts';
import { possibleHandles } from '../../subgraphs/posts/src/text/mentions.ts';

const LONGEST = '😀'.repeat(100_000);
const numbers = (count, after = 0) => Array.from({ length: count }, (_, at) => after + at + 1);

function meterOfLongTexts(timeoutMs) {
  const meter = new Meter(undefined, timeoutMs);
  meter.longTexts = new LongTexts({ topic: 'post', extraLength: 100_000 }, () => {});
  return meter;
}

test('loads that run side by side ask for no more rows than there is room for', async () => {
  const { longTexts } = meterOfLongTexts();
  const load = vi.fn(async (keys) => keys.map(() => ({ text: LONGEST })));
  await Promise.allSettled(numbers(50).map(() => longTexts.load(numbers(100), load)));
  expect(load.mock.calls.flat(2).length).toBeLessThanOrEqual(320);
  expect(Math.max(...load.mock.calls.map(([keys]) => keys.length))).toBeLessThan(100);
});

test.each([
  ['stops short among long ones', LONGEST, []],
  ['passes over thousands of short ones', 'short', [5000]],
])('a list that leaves rows out %s', async (_title, text, items) => {
  const meter = meterOfLongTexts();
  const list = {
    start: 0,
    source: async (after, limit) => batchOf(numbers(limit, after), limit),
    async keep(keys) {
      await meter.longTexts.load(keys, async (some) => some.map(() => ({ text })));
      return keys.filter((key) => key === 5000);
    },
  };
  expect((await walk(new Budget(meter), list, 1)).items).toEqual(items);
});

test("work on long texts ends with the operation's time", async () => {
  const costly = () => {
    for (const until = performance.now() + 2; performance.now() < until;);
  };
  await expect(meterOfLongTexts(10).map(numbers(100), costly)).rejects.toMatchObject({ why: 'timeout' });
});

test("a subgraph's answers for one operation are bounded together", () => {
  const meter = new Meter();
  expect(numbers(4).map(() => chargeAnswer('x'.repeat(900_000), meter, 1))).toEqual([
    true,
    true,
    true,
    false,
  ]);
});

test("the memory counts a large row's notes, and makes room for them", async () => {
  const memory = new Memory(1e6, () => true);
  const shelf = memory.newShelf('post');
  const rows = await memory.keep(shelf, ['a', 'b'], async () => [{ text: LONGEST }, { text: LONGEST }]);
  notedOnRow(({ text }) => text)(rows[1]);
  expect(memory.get(shelf, ['a', 'b']).map(Boolean)).toEqual([false, true]);
  memory.drop('post b');
  expect([memory.bytes, ...memory.get(shelf, ['b'])]).toEqual([0, undefined]);
});

test('a long text has its tags at the end, and asks for a bounded number of handles', () => {
  expect(tagsIn(`${'See #12. '.repeat(1000)}${'word '.repeat(18_000)}#film`)).toMatchObject([
    { name: 'film' },
  ]);
  expect(
    possibleHandles(
      numbers(14_000)
        .map((at) => `@a${at}`)
        .join(' '),
      false,
    ).length,
  ).toBeLessThan(2000);
});

test.each([
  ['words', 'a '],
  ['marks', '\u0301\u0316'],
])('muted words are found at the end of the longest text of %s', (_title, repeated) => {
  const post = { text: `${repeated.repeat(49_998)} cat`, mediaIds: [], attachments: null, poll: null };
  expect([matcherOf(['cat'])(post), matcherOf(['ca'])(post)]).toEqual([true, false]);
});
