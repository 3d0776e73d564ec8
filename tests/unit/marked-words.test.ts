import { expect, test } from 'vitest';
import { mentionsIn, possibleHandles } from '../../subgraphs/posts/src/text/mentions.ts';
import { tagName, tagsIn } from '../../subgraphs/posts/src/tags/find.ts';

const written = (text, found) => found.map(({ start, end }) => text.slice(start, end));
const mentioned = (text, ...handles) =>
  written(text, mentionsIn({ text, mentions: handles.map((handle, id) => `${handle}:${id}`) }));

test.each(['', '😀', '❤️', '☺\uFE0E', '1️⃣', '👩‍👩‍👧'])(
  'only real tags and mentions are found, after "%s"',
  (emoji) => {
    const text = ['https://x.example/#top', 'a@b.example', '#1', '(#two)', '@wren,', '#हिन्दी']
      .map((word) => emoji + word)
      .join(' ');
    expect(written(text, tagsIn(text))).toEqual(['#two', '#हिन्दी']);
    expect(mentioned(text, 'wren', 'b', 'b.example')).toEqual(['@wren']);
  },
);

test.each([
  ['#Tea #STRASSE #Straße', ['tea', 'strasse', 'strasse']],
  ['#cafe\u0301 #ｃａｆé ＃全角', ['café', 'café', '全角']],
  ['今日は#東京#大阪。', ['東京', '大阪']],
  ['#می\u200Cخواهم\u200C #col·legi· #ไทย', ['میخواهم', 'col·legi', 'ไทย']],
  ['awww...#cute 見てhttps://x.example/a。#東京 #a/#b #ג״ל', ['cute', '東京', 'a', 'b', 'ג״ל']],
  ['#2024 #_ #2024b #a_b-c', ['2024b', 'a_b']],
  ['C# a#b &#x1F; www.x.example/a?b=#c x.example/#top #️⃣ #', []],
  [`#${'a'.repeat(101)} #${'b'.repeat(100)}`, ['b'.repeat(100)]],
])('the tags of %j', (text, names) => expect(tagsIn(text).map(({ name }) => name)).toEqual(names));

test.each([
  '#らーめん〜大好き',
  '#すご～い',
  '#同〃',
  '#ジャン゠ポール',
  '#あ゛あ゛',
  '#בית־ספר',
  '#סנדוויץ׳',
  '#བཀྲ་ཤིས་',
  '#Donau\u00ADschiff',
])('%s is one whole tag', (tag) => expect(written(`${tag} x`, tagsIn(`${tag} x`))).toEqual([tag]));

test.each([
  ['#おはよう〜 #בית־ #top1️⃣ #tea\uFE0F', ['#おはよう', '#בית', '#top', '#tea']],
  ['#東京https://x.example/#top', ['#東京']],
  ['"https://x.example/a"#one https://x.example/b🎉#two', ['#one', '#two']],
  ['Go!#team *#bold* Vue.js/#react', ['#team', '#bold', '#react']],
])('the tags of %j are %j', (text, tags) => expect(written(text, tagsIn(text))).toEqual(tags));

test.each([
  '#https://x.example',
  '#ftp://x.example/#top',
  'x.example:8080/#top',
  'x.example?colour=#fff',
  'f@#king f*#k',
  '#\u3164 #1\u3164 #〜',
])('%j has no tag', (text) => expect(tagsIn(text)).toEqual([]));

test.each([
  ['İzmir', 'izmir'],
  ['IŞIK', 'ışık'],
  ['すご～い', 'すご〜い'],
  ['שָׁלוֹם', 'שלום'],
  ['مـــرحبا', 'مرحبا'],
  ['葛\u{E0100}飾', '葛飾'],
  ['བཀྲ་ཤིས་', 'བཀྲ་ཤིས'],
  ['ß'.repeat(60), 'ss'.repeat(60)],
])('#%s is on the page of %s', (tag, asked) =>
  expect(tagsIn(`#${tag}`).map(({ name }) => name)).toEqual([tagName(asked)]),
);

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

const ACCOUNTS = /^(wren|http|anna\.lee|josé|a\.\.b|a)\+?$/;

test.each([
  ['@wren.bsky.social @wren.example @Wren.Bsky.Social @WREN.COM @wren-2.example @wren.smith', [], []],
  ['f*@wren f!@wren f$%@wren rt@wren.example art@wren', [], []],
  ['@http://x.example @josé@x.example @wren＠x.example', [], []],
  ['*@wren* Hi!@wren RT@wren', ['@wren', '@wren', '@wren'], ['@wren', '@wren', '@wren']],
  ['ask @wren...and then @wren--or not', ['@wren', '@wren'], ['@wren', '@wren']],
  ['@anna.lee...and @a..b', ['@anna.lee', '@a..b'], ['@anna.lee', '@a..b']],
  ['@anna.leeさん @joséさん', ['@anna.lee', '@josé'], ['@anna.lee', '@josé']],
  ['@wren.Hello @wren-like', ['@wren', '@wren'], []],
])('%j mentions %j, and with wide handles %j', (text, ...expected) => {
  const bound = (isWide) => possibleHandles(text, isWide).filter((name) => ACCOUNTS.test(name));
  expect([mentioned(text, ...bound(false)), mentioned(text, ...bound(true))]).toEqual(expected);
});

test('past 30 tags and 50 mentions, the rest stay plain text', () => {
  const text = Array.from({ length: 60 }, (_, index) => `#t${index} @a @nobody`).join(' ');
  expect([tagsIn(text).at(-1).name, mentioned(text, 'a').length]).toEqual(['t29', 50]);
});
