import { foldCase, textFault } from '@fanline/platform';
import { defineWordFinder } from '../posts/marked-words.ts';

const MOST_TAGS = 30;
const LONGEST_NAME = 100;

export interface Tag {
  name: string;
  start: number;
  end: number;
}

// Persian and the Indian scripts spell with the two joiners, Catalan and Japanese with a middle dot, and Tibetan and Hebrew with signs of their own.
const JOINERS = String.raw`\u200C\u200D\u00B7\u30FB\u0F0B\u05F3\u05F4`;
const LAST_JOINERS = new RegExp(`(?<![${JOINERS}])[${JOINERS}]+$`, 'u');

const findWords = defineWordFinder('[#＃]', String.raw`[\p{L}\p{M}\p{N}_${JOINERS}]`);

/** Names are stored in the index, so a change to what counts as a tag needs `tags.installed` again. */
export const tagsIn = (text: string): Tag[] =>
  findWords(text)
    .flatMap(({ word, start }) => {
      const written = word.replace(LAST_JOINERS, '');
      const name = /\p{L}/u.test(written) ? tagName(written) : null;
      return name === null ? [] : { name, start, end: start + 1 + written.length };
    })
    .slice(0, MOST_TAGS);

/** Null if no tag can have this name. */
export function tagName(written: string): string | null {
  const name = textFault(written, LONGEST_NAME) ? '' : foldCase(written);
  // Some letters grow under NFKC, one of them to 18, and an index holds no long keys.
  return name === '' || textFault(name, 3 * LONGEST_NAME) ? null : name;
}
