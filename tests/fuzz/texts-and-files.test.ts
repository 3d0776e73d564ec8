import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TRANSFERS } from '../../cli/src/features.ts';
import { cases } from '../support/long.ts';
import { useCappedParsers } from './capped.ts';

const parse = useCappedParsers();
const [CASES, LONG_CASES] = [cases(600), cases(30)];
const TIME = CASES.numRuns * 200;

const anyCharacter = fc.string({ unit: 'binary', minLength: 1, maxLength: 1 });
const textOf = (pieces, maxLength) =>
  fc
    .array(fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 12 }, anyCharacter), {
      maxLength,
      size: 'max',
    })
    .map((all) => all.join(''));

/** A short stretch, repeated to this length between two others, is what makes a careless pattern backtrack. */
const repeated = (pieces, length) =>
  fc
    .tuple(textOf(pieces, 8), textOf(pieces, 3), textOf(pieces, 8))
    .map(([start, middle, end]) => start + middle.repeat(length / (middle.length || 1)) + end);

const OF_POSTS = [
  ...'@ ＠ # ＃ a wren Z 9 _ . - .. & / : http:// www. .example/ é ß İ ﷺ 東京 ไทย ， 😀 · ! * 〜 ı 가'.split(
    ' ',
  ),
  ...' |\n|\u0301|\u200B|\u200C|\uFE0E|\uFE0F|\u20E3| @| #'.split('|'),
];
const postTexts = fc.oneof({ arbitrary: textOf(OF_POSTS, 40), weight: 5 }, repeated(OF_POSTS, 2048));

function expectSpans(text, spans, sign, most) {
  expect(spans.length).toBeLessThanOrEqual(most);
  for (const [at, { start, end }] of spans.entries()) {
    expect(start).toBeGreaterThanOrEqual(spans[at - 1]?.end ?? 0);
    expect(end).toBeLessThanOrEqual(text.length);
    expect(text.slice(start, end)).toMatch(new RegExp(`^${sign}\\S+$`, 'u'));
    expect(text.slice(start, end).isWellFormed()).toBe(true);
  }
}

test(
  'in any text, tags and mentions are whole words in order, and a tag found alone has the same name',
  async () => {
    const found = { tags: 0, mentions: 0 };
    await fc.assert(
      fc.asyncProperty(postTexts, fc.boolean(), async (text, areHandlesWide) => {
        const [tags, mentions] = [await parse('tags', text), await parse('mentions', text, areHandlesWide)];
        expectSpans(text, tags, '[#＃]', 30);
        expectSpans(text, mentions, '[@＠]', 50);
        for (const { name, start, end } of tags.slice(0, 2))
          expect(await parse('tags', text.slice(start, end))).toEqual([{ name, start: 0, end: end - start }]);
        found.tags += tags.length;
        found.mentions += mentions.length;
      }),
      CASES,
    );
    expect(Math.min(found.tags, found.mentions)).toBeGreaterThan(CASES.numRuns / 10);
  },
  TIME,
);

test(
  'a muted word hides any text that ends with it',
  () =>
    fc.assert(
      fc.asyncProperty(postTexts, fc.constantFrom('a', 'wren', '#a', '東京', 'a/a'), async (text, word) => {
        expect(await parse('isMuted', `${text} ${word}`, word)).toBe(true);
      }),
      CASES,
    ),
  TIME,
);

const OF_FILES = [
  ...'follower followee subject user target author text created_at id fanline_error 1 22 wren a@b.example'.split(
    ' ',
  ),
  ...', , ; | " "" # % // { } [ ] : \\ - + = null auth0| %%MatrixMarket window.YTD.following.part0'.split(
    ' ',
  ),
  '\n',
  '\n',
  '\n',
  '\t',
  ' ',
  '\0',
  'follower,followee\n',
  '1,2\n',
  '{"follower":1,"followee":2}',
  '---+---',
  '{"type":"OrderedCollection","orderedItems":[',
];
const kinds = fc.constantFrom('follows', 'follows', ...TRANSFERS.map(({ name }) => name));
const flags = fc.constantFrom({}, {}, {}, { header: false }, { rows: 'a.*' }, { extraColumns: 'data' });

test(
  'any file gives rows or a message, and the same wherever its chunks end',
  async () => {
    const outcomes = { rows: 0, refusal: 0 };
    await fc.assert(
      fc.asyncProperty(kinds, textOf(OF_FILES, 40), flags, fc.nat(8), async (kind, text, options, chunk) => {
        const whole = await parse('file', kind, text, options, text.length + 1);
        expect(await parse('file', kind, text, options, chunk + 1)).toEqual(whole);
        outcomes[Object.keys(whole)[0]]++;
      }),
      CASES,
    );
    expect(Math.min(outcomes.rows, outcomes.refusal)).toBeGreaterThan(CASES.numRuns / 20);
  },
  TIME,
);

const OF_HTML = '<p> </p> <br> <a </a> <span> > " = &amp; &#x @ a'
  .split(' ')
  .concat(' ', '<a href="https://a.example/@b" class="u-url mention">');

test(
  "any HTML in Mastodon's outbox gives a row within the caps",
  () =>
    fc.assert(
      fc.asyncProperty(fc.oneof(textOf(OF_HTML, 40), repeated(OF_HTML, 30_000)), async (content) => {
        const orderedItems = [{ type: 'Create', to: 'Public', object: { content } }];
        const text = JSON.stringify({ type: 'OrderedCollection', orderedItems });
        expect(await parse('file', 'posts', text, { as: 'me' }, 65_536)).toHaveProperty('rows');
      }),
      LONG_CASES,
    ),
  LONG_CASES.numRuns * 4000,
);

// The layout is found from the first 64 KB, so a line of the first length is part of that and one of the second is not.
const longFiles = fc.oneof(repeated(OF_FILES, 60_000), repeated(OF_FILES, 200_000));
const SLOW_TO_MATCH = [`--${' '.repeat(60_000)}x\n`, `${'a|'.repeat(5000)} ${'a|'.repeat(5000)} a\n`];

test(
  'a long file that repeats a few characters is read or refused within the caps, with a short message',
  () =>
    fc.assert(
      fc.asyncProperty(kinds, longFiles, flags, async (kind, text, options) => {
        const { refusal = '' } = await parse('file', kind, text, options, 65_536);
        expect(refusal.length).toBeLessThan(3000);
      }),
      { ...LONG_CASES, examples: SLOW_TO_MATCH.map((text) => ['follows', text, {}]) },
    ),
  LONG_CASES.numRuns * 4000,
);
