// Cuts a post's text and a query's keys into the pieces that the index holds. The rule of muted words decides what matches, so
// all that matters here is that a post has every piece of a key that matches it. tests/unit/search-words.test.ts holds that.
import { mayBeLink, textOf, toSearched } from '../muted-words/match.ts';
import { GAP, spell } from '../muted-words/spelling.ts';
import { UNSPACED, withoutLinkPaths } from '../text/marked-words.ts';

/** No word starts or ends between two letters of these scripts. In any other, Korean included, one may. */
const SPACED =
  `Latin Greek Cyrillic Armenian Georgian Hebrew Arabic Syriac Thaana Ethiopic Tibetan Devanagari Bengali Gurmukhi
  Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Inherited`.replaceAll(/\s*(\w+)/g, '\\p{sc=$1}');
const LETTER = String.raw`[0-9[[\p{L}\p{Nd}]&&[${SPACED}]]]`;
const MARK = String.raw`[[\p{M}&&[${SPACED}]]--${UNSPACED}]`;

const WORD = new RegExp(`${LETTER}[${LETTER}${MARK}]*`, 'gv');
const WORD_WITH_GAPS = new RegExp(`${LETTER}[${LETTER}${MARK}\\0]*`, 'gv');
// A word may also start or end after the marks that follow an invisible space.
const PART = /\p{M}+|[^\0]+/gu;

/** The words of the spaced scripts. Of all else, such as Japanese, emoji and signs, each character and each pair of neighbours. */
function piecesIn(text: string): Set<string> {
  const pieces = new Set<string>(text.match(WORD));
  for (const stretch of text.replaceAll(WORD, ' ').match(/[^ \n]+/g) ?? []) {
    let previous = '';
    for (const character of stretch) {
      pieces.add(character).add(previous + character);
      previous = character;
    }
  }
  return pieces;
}

/** Without a limit, the number of joins would be quadratic. */
const MOST_PARTS = 4;

/** An invisible space may be inside a word, so neighbouring parts between those may be one: a few of them, or all. */
function piecesWithGaps(spelt: string): Set<string> {
  const pieces = piecesIn(toSearched(spelt));
  for (const [word] of spelt.includes(GAP) ? spelt.matchAll(WORD_WITH_GAPS) : []) {
    const parts = word.match(PART) ?? [];
    for (const [first, part] of parts.entries()) {
      let joined = part;
      for (const next of parts.slice(first + 1, first + MOST_PARTS)) pieces.add((joined += next));
    }
  }
  return pieces;
}

const WORD_OR_SLASH = new RegExp(`^${LETTER}|\\/`, 'v');

/** A link's pieces are kept apart, so that a search for `status` need not pass over every link that has the word in its path. */
const piecesOfLinks = (spelt: string): string[] =>
  [...piecesWithGaps(spelt.split(' ').filter(mayBeLink).join(' '))]
    .filter((piece) => WORD_OR_SLASH.test(piece))
    .map((piece) => `/ ${piece}`);

export function piecesOfPost(post: Parameters<typeof textOf>[0]): string[] {
  const text = textOf(post);
  const words = withoutLinkPaths(text);
  const spelt = spell(words);
  const whole = words === text ? spelt : spell(text);
  return [...piecesWithGaps(spelt), ...(mayBeLink(whole) ? piecesOfLinks(whole) : [])];
}

export const piecesOfKey = (key: string): string[] =>
  mayBeLink(key) ? piecesOfLinks(key) : [...piecesIn(key)];
