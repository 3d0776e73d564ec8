// An account is found by its terms: its handle, and its display name from each word on. "Ann Lee" has the terms
// "ann lee", "annlee" and "lee", so a search for any text is one range of an index. A typed text loses its separators, so
// "ann l" matches the second term. The first term sorts Ann Lee before Anna in a search for "ann".
import { foldWords } from '@fanline/platform';
import type { Account } from '../accounts/account.ts';
import { withoutAt } from '../accounts/handle.ts';

const MOST_WORDS = 64;
const MOST_CHARACTERS = 100;

// The accents of Latin, Greek, Cyrillic and Arabic. The marks of other scripts tell letters apart, so they stay.
const IGNORED = /[\u0300-\u036F]|(?=\p{Mn})[\u0610-\u06ED]/gu;
/** Letters that people read as accented, though Unicode does not take them apart. */
const PLAIN: Record<string, string> = {
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  ħ: 'h',
  æ: 'ae',
  œ: 'oe',
  þ: 'th',
  '’': "'",
};

const WORD_START = new RegExp(
  [
    '(?<=^| ).',
    // A letter that follows punctuation.
    String.raw`(?<![\p{L}\p{M}\p{N}])[\p{L}\p{N}]`,
    // Chinese, Japanese and Korean names have no spaces. The range is the consonants that start a Korean syllable.
    String.raw`[\p{sc=Han}\u1100-\u1112]|(?<=\p{sc=Han})\p{L}`,
  ].join('|'),
  'gu',
);

const SEPARATORS = String.raw` _.\-‐–'’ʼ·・`;
const INNER_SEPARATORS = new RegExp(`(?<=[^${SEPARATORS}])[${SEPARATORS}]+`, 'gu');

/** Makes `tom reed`, `tom_reed` and `tomreed` alike. Separators at the start stay, so that the handle `___` has a term. */
const joinWords = (text: string): string => text.replaceAll(INNER_SEPARATORS, '');

const simplify = (text: string): string =>
  foldWords(text)
    .normalize('NFD')
    .replaceAll(IGNORED, '')
    .replaceAll(/\P{ASCII}/gu, (letter) => PLAIN[letter] ?? letter)
    .replaceAll(/\s+/g, ' ')
    .trim();

const cut = (text: string): string =>
  text.length > MOST_CHARACTERS ? Array.from(text).slice(0, MOST_CHARACTERS).join('') : text;

/** What a term must start with to match the typed text. */
export const toPrefix = (typed: string): string => cut(joinWords(withoutAt(simplify(typed))));

/** Sorted, with no repeats. A deleted account has none. They are stored, so a change needs `search.installed` again. */
export function termsOf(account: Pick<Account, 'handle' | 'displayName'>): string[] {
  const [handle, name] = [simplify(account.handle), simplify(account.displayName)];
  const fromEachWord = [...name.matchAll(WORD_START)]
    .slice(0, MOST_WORDS)
    .map(({ index }) => name.slice(index));
  const terms = [handle, handle.replace(/^[_.-]+/, ''), ...fromEachWord].flatMap((term) => [
    cut(term),
    cut(joinWords(term)),
  ]);
  return [...new Set(terms)].filter(Boolean).toSorted();
}

/** In code point order, every text that starts with the prefix sorts before this one. */
export const endOfPrefix = (prefix: string): string => `${prefix}\u{10FFFF}`;
