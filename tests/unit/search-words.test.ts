// The index only narrows, so it must never drop a post that the rule of muted words matches.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Boundaries } from '../../subgraphs/posts/src/muted-words/boundaries.ts';
import { matcherOf } from '../../subgraphs/posts/src/muted-words/match.ts';
import { GAP, spell, toKey } from '../../subgraphs/posts/src/muted-words/spelling.ts';
import { piecesOfKey, piecesOfPost } from '../../subgraphs/posts/src/search/words.ts';
import { cases } from '../support/long.ts';

const postWith = (text) => ({ text, mediaIds: [], attachments: null, poll: null });

const PARTS = [
  ...`a cat Z 9 ١ _ . : ' ’ s - # @ / ? http:// www. .example é ß İ ﷺ ™ ½ Ａ ℹ 東 京 の カ ー 々 ไท ย ั 가 은 한국 ㄅ ᠮ я ש " ״ ه क ि ् ་ ， 😀 🏽 🇳 ! · ­`.split(
    ' ',
  ),
  ...' | |\n|\u0301|\u3099|\u200B|\u200B|\u200C|\u200D|\u0001|\uFE0F|\u20E3'.split('|'),
];
const part = fc.oneof(
  { arbitrary: fc.constantFrom(...PARTS), weight: 15 },
  fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
);

test('a post has every piece of each stretch of its text that matches it', () => {
  let matches = 0;
  const options = cases(1500);
  fc.assert(
    fc.property(fc.array(part, { minLength: 1, maxLength: 12, size: 'max' }), (parts) => {
      const post = postWith(parts.join(''));
      // With more invisible spaces, a word may have more parts than the index joins.
      fc.pre(spell(post.text).split(GAP).length <= 3);
      const pieces = new Set(piecesOfPost(post));
      const stretches = parts.flatMap((_part, from) =>
        parts.slice(from).map((_last, more) => parts.slice(from, from + more + 1).join('')),
      );
      for (const key of new Set(stretches.map(toKey))) {
        if (key === '' || !matcherOf([key])(post)) continue;
        matches++;
        const sought = piecesOfKey(key);
        if (sought.length === 0 || !sought.every((piece) => pieces.has(piece)))
          expect.fail(JSON.stringify(key));
      }
    }),
    { examples: [[['a', '\u200B', '\u0301', 'cat']]], ...options },
  );
  expect(matches).toBeGreaterThan(5 * options.numRuns);
});

test('invisible spaces give a post few pieces: up to four parts together, and all of them', () => {
  const parts = Array.from({ length: 700 }, (_item, at) => at.toString(36));
  const pieces = piecesOfPost(postWith(parts.join('\u200B')));
  expect(pieces).toEqual(expect.arrayContaining(['abcd', parts.join('')]));
  expect(pieces.length).toBeLessThanOrEqual(4 * parts.length);
});

test('no word starts or ends at a character that the index takes as the middle of one', () => {
  const characters = Array.from({ length: 0x20000 }, (_item, code) => String.fromCodePoint(code));
  const inside = characters
    .filter((character) => /[\p{L}\p{M}\p{N}]/u.test(character))
    .map((character) => `a${character}${character}1`)
    .filter((word) => piecesOfKey(word).length === 1);
  expect(inside.length).toBeGreaterThan(4000);
  const isCut = (word) => {
    const boundaries = new Boundaries(word);
    return Array.from({ length: word.length - 1 }).some((_item, at) => boundaries.at(at + 1));
  };
  expect(inside.filter(isCut)).toEqual([]);
});

test.each([
  ['cat', 'concatenate'],
  ['東京', '京の東'],
  ['news', 'https://cakes.example/news/42'],
  ['a/b', 'a b c/d'],
  ['😀', '😁'],
])('the index spares a search for %s the text %s', (key, text) => {
  expect(piecesOfPost(postWith(text))).not.toEqual(expect.arrayContaining(piecesOfKey(key)));
});
