import { expect, test } from 'vitest';
import { matcherOf } from '../../subgraphs/posts/src/muted-words/match.ts';
import { toKey } from '../../subgraphs/posts/src/muted-words/spelling.ts';

const NO_PARTS = { mediaIds: [], attachments: null, poll: null };

test.each([
  [
    'cat',
    ['Cat!', 'a #CAT', "the cat's toy", 'category, cat', 'ＣＡＴ', 'c\u00ADat', 'catです', '🙂cat'],
    ['category', 'bobcat', 'cat5', 'caté'],
  ],
  ['c++', ['c++ tips', 'I like C++.', 'c++20'], ['c', 'abc++', 'cc']],
  ['#cat', ['a #Cat!', '＃cat'], ['cat', '#cats']],
  ['new  york', ['New York', 'new\nyork'], ['new yorker', 'renew york', 'york new']],
  ['.*', ['a .* b'], ['anything', '...']],
  ["don't", ['Don’t!'], ['don']],
  ['Straße', ['STRASSE'], ['strassen']],
  ['café', ['CAFE\u0301'], ['cafe']],
  ['кот', ['Мой Кот.'], ['котёнок']],
  ['won', ['who won?'], ["won't"]],
  ['amour', ["l'amour"], ['glamour']],
  ["м'яч", ['мʼяч', 'М’ЯЧ'], ['яч']],
  ['пам', [], ['памʼять']],
  ['col', [], ['col·lecció']],
  ['pokémon', ['Pokémon™', 'pokémon¹', 'pokémon\u200Bgo'], []],
  ['spoiler', ['spoiler:he dies', 'spoiler.He'], []],
  ['news.example', ['https://www.news.example/x'], ['fakenews.example']],
  ['كلب', ['كـلب', 'كَلْب'], []],
  ['کتاب', ['کتاب\u200Cها'], []],
  ['שלום', ['שָׁלוֹם'], []],
  ['ırmak istanbul', ['IRMAK İstanbul'], []],
  [
    '🏴\u{E0067}\u{E0062}\u{E0065}\u{E006E}\u{E0067}\u{E007F}',
    [],
    ['🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}'],
  ],
  ['猫', ['黒猫です', '猫'], ['犬']],
  ['ネコ', ['クロネコヤマト', 'ﾈｺ'], ['ネギ']],
  ['แมว', ['ลูกแมวน่ารัก'], ['หมา']],
  ['कम', ['बहुत कम है'], ['कमल', 'कमी']],
  ['قط', ['هذا قط'], ['قطار']],
  ['고양이', ['검은 고양이', '고양이가 잔다', '고양이들에게는'], ['고양', '고양이자리']],
  ['은', ['은 반지'], ['오늘은']],
  [
    '#setup',
    ['https://docs.example/page #setup', '_#setup_'],
    ['https://docs.example/page#setup', '#setup_tips'],
  ],
  [
    'news',
    ['https://news.example/42', 'https://x.example/a，news', '"https://x.example/a"news', 'Vue.js/news'],
    ['https://cakes.example/news/42', 'cakes.example/news', 'www.x.example?q=news', 'ftp://x.example#news'],
  ],
  ['猫', ['https://x.example/a。猫'], ['https://x.example/wiki/猫']],
  ['cakes.example/news', ['https://cakes.example/news/42'], ['https://cakes.example/newsletter']],
  ['spider', ['_spider_', '__a spider__', '#spider_web'], ['_spiders_', '@spider_fan']],
  ['@spider_fan', ['hi @Spider_Fan'], ['@spider_fan_2']],
  [
    'spider',
    ['spi\u200Bder', 'a\u200Bspi\u200B\u200Bder\u200Bweb', 'spi\u2060der', 'spi\u{E0061}der', 'spi\u0001der'],
    ['spi der', 'spi\u200Bders', 'spi \u200Bder'],
  ],
  ['spi\u200Bder', ['spider', 'spi\u200Bder'], ['spi der']],
  ['big spider', ['big\u200Bspider', 'big \u200B spi\u200Bder'], ['bigspider']],
  ['کتاب\u200Cها', ['کتاب\u200Cها', 'کتاب ها'], ['کتاب']],
  ['کتابها', ['کتاب\u200Cها'], []],
  ['ลูกแมว', ['ลูก\u200Bแมว'], []],
  ['👍', ['ok👍🏽', '👍👍'], ['👎']],
])('%s hides %j and keeps %j', (word, hidden, kept) => {
  const matches = matcherOf([toKey(word)]);
  expect([...hidden, ...kept].filter((text) => matches({ text, ...NO_PARTS }))).toEqual(hidden);
});

test('a word is whole or not wherever it stands in a long text', () => {
  const matches = matcherOf([toKey('cat')]);
  for (let place = 490; place < 505; place++) {
    const found = ['cat', 'bobcat', 'category'].map((word) =>
      matches({ text: `${'a'.repeat(place)} ${word}`, ...NO_PARTS }),
    );
    expect(found).toEqual([true, false, false]);
  }
});
