import { hash } from 'node:crypto';
import { foldWords, notedOnRow, textFault } from '@fanline/platform';
import { defineWordFinder } from '../text/marked-words.ts';

const MOST_TAGS = 30;
const LONGEST_TAG = 100;
// Some letters grow under NFKC, one of them to 18, and an index holds no long keys.
const LONGEST_NAME = 3 * LONGEST_TAG;

export interface Tag {
  name: string;
  start: number;
  end: number;
}

// Unicode does not count these as letters, but words are spelt with them: the Hebrew geresh, the Japanese ditto and
// voicing marks, and the dot that ends a Tibetan syllable.
const SIGNS = String.raw`\u05F3\u3003\u309B\u309C\u0F0B`;
// These belong to a tag only inside it.
const JOINERS = [
  String.raw`\u200C\u200D\u2060\u00AD`, // invisible joiners, and the soft hyphen
  String.raw`\u00B7`, // the Catalan middle dot
  String.raw`\u30FB\uFF65\u30A0\u301C\uFF5E`, // the Japanese middle dots, double hyphen and wave dashes
  String.raw`\u05BE\u05F4`, // the Hebrew maqaf and gershayim
].join('');
const LAST_JOINERS = new RegExp(`(?<![${JOINERS}])[${JOINERS}]+$`, 'u');

const findWords = defineWordFinder('[#＃]', String.raw`[\p{L}\p{M}\p{N}_${SIGNS}${JOINERS}]`);

const hasLetter = (text: string): boolean => /\p{L}/u.test(text);

/** Names are stored in the index, so a change to what counts as a tag needs `tags.installed` again. */
export const tagsIn = (text: string): Tag[] =>
  findWords(text)
    .flatMap(({ word, start }) => {
      const written = word.replace(LAST_JOINERS, '');
      const name = hasLetter(written) && !textFault(written, LONGEST_TAG) ? tagName(written) : null;
      return name === null ? [] : { name, start, end: start + 1 + written.length };
    })
    .slice(0, MOST_TAGS);

/** Null if no tag can have this name. */
export function tagName(written: string): string | null {
  if (textFault(written, LONGEST_NAME)) return null;
  // Tibetan is written with or without the dot after the last syllable.
  const name = foldWords(written).replace(/(?<!\u0F0B)\u0F0B+$/, '');
  return hasLetter(name) && !textFault(name, LONGEST_NAME) ? name : null;
}

/** For a name as a person types it, with or without the #. */
export const withoutHash = (typed: string): string => typed.trim().replace(/^[#＃]/, '');

export const mayHaveTags = ({ text }: { text: string }): boolean => text.includes('#') || text.includes('＃');

export const namesIn = (text: string): string[] => [...new Set(tagsIn(text).map(({ name }) => name))];

/** `namesIn`, worked out once for a row that is kept in memory. */
export const tagNamesOf = notedOnRow((row: { text: string }) => namesIn(row.text));

/** A number that stands for a tag where notices name authors and spaces by their ids. Two that are alike do no harm. */
export const tagRoute = (name: string): bigint => hash('sha256', name, 'buffer').readBigUInt64BE() >> 1n;
