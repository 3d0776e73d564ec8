import fc from 'fast-check';
import { expect, test } from 'vitest';
import { matcherOf } from '../../subgraphs/posts/src/muted-words/match.ts';
import { parseQuery } from '../../subgraphs/posts/src/search/query.ts';
import { piecesOfKey, piecesOfPost } from '../../subgraphs/posts/src/search/words.ts';
import { cases } from '../support/long.ts';

const postWith = (text) => ({ text, mediaIds: [], attachments: null, poll: null });

const PARTS = [
  ...'" " “ ” - - a cat ( [ \\ * | % / # ﷺ 東 😀'.split(' '),
  ...' | | |\n|\u0301|\u200B'.split('|'),
];
const part = fc.oneof(
  { arbitrary: fc.constantFrom(...PARTS), weight: 200 },
  { arbitrary: fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }), weight: 20 },
  fc.constantFrom('\0', '\uD83D'),
);
const texts = fc.tuple(fc.array(part, { maxLength: 40, size: 'max' }), fc.constantFrom(1, 1, 1, 8));

test('any text is refused as bad input, or gives a few keys that each narrow the index and match themselves', () => {
  const outcomes = { parsed: 0, refused: 0 };
  const options = cases(1000);
  fc.assert(
    fc.property(texts, ([parts, repeats]) => {
      let query;
      try {
        query = parseQuery(parts.join('').repeat(repeats));
      } catch (error) {
        expect(error.extensions).toMatchObject({ code: 'BAD_USER_INPUT', field: 'text' });
        outcomes.refused++;
        return;
      }
      outcomes.parsed++;
      const keys = [...query.wanted, ...query.unwanted];
      expect([query.wanted.length > 0, keys.length <= 20]).toEqual([true, true]);
      for (const key of keys) {
        expect(piecesOfKey(key)).not.toEqual([]);
        expect(matcherOf([key])(postWith(key)), key).toBe(true);
      }
    }),
    options,
  );
  expect(Math.min(outcomes.parsed, outcomes.refused)).toBeGreaterThan(options.numRuns / 20);
});

test('the longest post has a bounded number of pieces, however it is made', () => {
  const spread = (first, count) => (_item, at) =>
    String.fromCodePoint(first + (((at * at) % 99_991) % count));
  const [letters, ideographs] = [spread(0x61, 26), spread(0x4e00, 20_000)];
  for (const text of [
    Array.from({ length: 50_000 }, letters).join('\u200B'),
    `/${Array.from({ length: 99_999 }, ideographs).join('')}`,
  ])
    expect(piecesOfPost(postWith(text)).length).toBeLessThan(150_000);
});
