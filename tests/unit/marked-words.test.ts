import { expect, test } from 'vitest';
import { mentionsIn, possibleHandles } from '../../subgraphs/posts/src/mentions/find.ts';
import { tagsIn } from '../../subgraphs/posts/src/tags/find.ts';

const written = (text, found) => found.map(({ start, end }) => text.slice(start, end));
const mentioned = (text, ...handles) =>
  written(text, mentionsIn({ text, mentions: handles.map((handle, id) => `${handle}:${id}`) }));

test.each(['', '😀', '❤️', '1️⃣', '👩‍👩‍👧'])('only real tags and mentions are found, after "%s"', (emoji) => {
  const text = ['https://x.example/#top', 'a@b.example', '#1', '(#two)', '@wren,', '#हिन्दी']
    .map((word) => emoji + word)
    .join(' ');
  expect(written(text, tagsIn(text))).toEqual(['#two', '#हिन्दी']);
  expect(mentioned(text, 'wren', 'b', 'b.example')).toEqual(['@wren']);
});

test.each([
  ['#Tea #STRASSE #Straße', ['tea', 'strasse', 'strasse']],
  ['#cafe\u0301 #ｃａｆé ＃全角', ['café', 'café', '全角']],
  ['今日は#東京#大阪。', ['東京', '大阪']],
  ['#می\u200Cخواهم\u200C #col·legi· #ไทย', ['می\u200Cخواهم', 'col·legi', 'ไทย']],
  ['awww...#cute 見てhttps://x.example/a。#東京 #a/#b #ג״ל', ['cute', '東京', 'a', 'b', 'ג״ל']],
  ['#2024 #_ #2024b #a_b-c', ['2024b', 'a_b']],
  ['C# a#b &#x1F; www.x.example/a?b=#c x.example/#top #️⃣ #', []],
  [`#${'a'.repeat(101)} #${'b'.repeat(100)}`, ['b'.repeat(100)]],
])('the tags of %j', (text, names) => expect(tagsIn(text).map(({ name }) => name)).toEqual(names));

test.each([
  ['Thanks @WREN. And @wren_2!', ['wren'], ['@WREN']],
  ['@anna.smith... @anna-', ['anna', 'anna.smith'], ['@anna.smith', '@anna']],
  ['こんにちは@wrenさん ＠Straße', ['wren', 'strasse'], ['@wren', '＠Straße']],
  [
    'Awww.@wren @ann/@bob https://x.example/a，@wren 用户@ann.example',
    ['wren', 'ann', 'bob', 'ann+'],
    ['@wren', '@ann', '@bob', '@wren'],
  ],
  ['@wrené @wren@elsewhere.example https://x.example/@wren', ['wren', 'elsewhere'], []],
])('the mentions of %j', (text, handles, expected) => expect(mentioned(text, ...handles)).toEqual(expected));

test('where handles can have dots, a longer name is never cut down to another account', () => {
  const text = '@anna meet @anna.smith';
  const ifOnlyAnnaExists = (isWide) =>
    mentioned(text, ...possibleHandles(text, isWide).filter((name) => !name.includes('smith')));
  expect([ifOnlyAnnaExists(false), ifOnlyAnnaExists(true)]).toEqual([['@anna', '@anna'], ['@anna']]);
});

test('past 30 tags and 50 mentions, the rest stay plain text', () => {
  const text = Array.from({ length: 60 }, (_, index) => `#t${index} @a @nobody`).join(' ');
  expect([tagsIn(text).at(-1).name, mentioned(text, 'a').length]).toEqual(['t29', 50]);
});
