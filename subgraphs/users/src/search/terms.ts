// An account is found by its terms: its handle, and its display name from each word on. "Ann Lee" has the terms
// "ann lee" and "lee", so a search for any text is one range of an index.
import { foldCase } from '@fanline/platform';
import type { Account } from '../accounts/account.ts';

const MOST_WORDS = 64;
const MOST_CHARACTERS = 100;

// The accents of Latin, Greek and Cyrillic, the optional vowels of Hebrew and Arabic, and what is invisible. The marks
// of other scripts tell letters apart, so they stay.
const IGNORED = /[\u0300-\u036F]|(?=\p{Mn})[\u0591-\u06ED]|\p{Default_Ignorable_Code_Point}/gu;
/** Letters that people read as accented, though Unicode does not take them apart. */
const PLAIN: Record<string, string> = {
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ð: 'd',
  ħ: 'h',
  ı: 'i',
  æ: 'ae',
  œ: 'oe',
  þ: 'th',
  '’': "'",
};

// After a space, at a letter that follows punctuation, and at each Han character, since those names have no spaces.
const WORD_START = /(?<=^| ).|(?<![\p{L}\p{M}\p{N}])[\p{L}\p{N}]|\p{Script=Han}/gu;

const simplify = (text: string): string =>
  foldCase(text)
    .normalize('NFD')
    .replaceAll(IGNORED, '')
    .replaceAll(/\P{ASCII}/gu, (letter) => PLAIN[letter] ?? letter)
    .replaceAll(/\s+/g, ' ')
    .trim();

const cut = (text: string): string =>
  text.length > MOST_CHARACTERS ? Array.from(text).slice(0, MOST_CHARACTERS).join('') : text;

/** The text as terms are spelled. Terms are stored, so the spelling is a data format. */
export const toTerm = (text: string): string => cut(simplify(text));

/** Sorted, with no repeats. A deleted account has none. */
export function termsOf({ handle, displayName }: Pick<Account, 'handle' | 'displayName'>): string[] {
  const name = simplify(displayName);
  const fromEachWord = [...name.matchAll(WORD_START)]
    .slice(0, MOST_WORDS)
    .map(({ index }) => cut(name.slice(index)));
  return [...new Set([toTerm(handle), ...fromEachWord])].filter(Boolean).toSorted();
}
