import { badInput, checkText, textFault } from '@fanline/platform';
import { toKey } from '../muted-words/spelling.ts';

const LONGEST_TEXT = 256;
const MOST_WORDS = 20;
/** Some letters grow when they are spelt out, one of them to 18. */
const LONGEST_KEY = 2 * LONGEST_TEXT;

/** Each key is a word or a phrase, spelt as a muted one is. */
export interface Query {
  wanted: string[];
  unwanted: string[];
}

// Phones curl quotes, and each language in its own way. A quote inside a word is part of it, and an open phrase runs to the end.
const QUOTES = '"“”„＂';
const WORD = new RegExp(
  String.raw`(?<minus>-(?=\S))?(?:[${QUOTES}](?<phrase>[^${QUOTES}]*).?|(?<word>\S+))`,
  'gu',
);

export function parseQuery(text: string): Query {
  const [wanted, unwanted] = [new Set<string>(), new Set<string>()];
  for (const { groups = {} } of checkText('text', text, LONGEST_TEXT).matchAll(WORD)) {
    const key = toKey(groups.phrase ?? groups.word ?? '');
    if (textFault(key, LONGEST_KEY)) throw badInput('text', 'is too long once its ligatures are spelt out');
    if (key !== '') (groups.minus ? unwanted : wanted).add(key);
  }
  if (wanted.size === 0) throw badInput('text', 'must have a word to look for');
  if (wanted.size + unwanted.size > MOST_WORDS)
    throw badInput('text', `may hold at most ${MOST_WORDS} words and phrases`);
  return { wanted: [...wanted], unwanted: [...unwanted] };
}
