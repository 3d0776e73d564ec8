import { expect, test } from 'vitest';
import { matcherOf, toKey } from '../../subgraphs/posts/src/muted-words/match.ts';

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
  ['고양이', ['검은 고양이'], ['고양']],
  ['👍', ['ok👍🏽', '👍👍'], ['👎']],
])('%s hides %j and keeps %j', (word, hidden, kept) => {
  const matches = matcherOf([toKey(word)]);
  expect([...hidden, ...kept].filter((text) => matches({ text }))).toEqual(hidden);
});
