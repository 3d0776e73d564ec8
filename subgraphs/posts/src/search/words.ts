// Cuts a post's text and a query's keys into the pieces that the index holds. The rule of muted words decides what matches, so
// all that matters here is that a post has every piece of a key that matches it. tests/unit/search-words.test.ts holds that.
import { mayBeLink, textOf, toSearched } from '../muted-words/match.ts';
import { GAP, spell } from '../muted-words/spelling.ts';
import { UNSPACED, withoutLinkPaths } from '../text/marked-words.ts';
import { LONGEST_KEY } from './query.ts';

/** No word starts or ends between two letters of these scripts. In any other, Korean included, one may. */
const SPACED =
  `Latin Greek Cyrillic Armenian Georgian Hebrew Arabic Syriac Thaana Ethiopic Tibetan Devanagari Bengali Gurmukhi
  Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Inherited`.replaceAll(/\s*(\w+)/g, '\\p{sc=$1}');
const LETTER = String.raw`[0-9[[\p{L}\p{Nd}]&&[${SPACED}]]]`;
const MARK = String.raw`[[\p{M}&&[${SPACED}]]--${UNSPACED}]`;

const WORD_OR_CHARACTER = new RegExp(`(${LETTER}[${LETTER}${MARK}]*)|[^ \\n]`, 'gv');
const WORD_WITH_GAPS = new RegExp(`${LETTER}[${LETTER}${MARK}\\0]*`, 'gv');
const LEADING_MARKS = /^\p{M}+/u;

/** The words of the spaced scripts. Of all else, such as Japanese, emoji and signs, each character and each pair of neighbours. */
function piecesIn(text: string, pieces = new Set<string>()): Set<string> {
  let [previous, end] = ['', -1];
  for (const { 0: piece, 1: word, index } of text.matchAll(WORD_OR_CHARACTER)) {
    pieces.add(piece);
    if (word) continue;
    if (index === end) pieces.add(previous + piece);
    [previous, end] = [piece, index + piece.length];
  }
  return pieces;
}

/** Their number is quadratic, and only a text that was made to be costly has more. */
const MOST_JOINS = 50_000;

/** An invisible space may be inside a word, so any neighbouring parts between those may be one. */
function piecesWithGaps(spelt: string): Set<string> {
  const pieces = piecesIn(toSearched(spelt));
  let joins = 0;
  for (const [word] of spelt.includes(GAP) ? spelt.matchAll(WORD_WITH_GAPS) : []) {
    const parts = word.split(GAP);
    for (const [first, part] of parts.entries()) {
      let joined = part;
      for (let next = first + 1; next < parts.length && joined.length < 2 * LONGEST_KEY; next++) {
        if (++joins > MOST_JOINS) return pieces;
        pieces.add((joined += parts[next]).replace(LEADING_MARKS, ''));
      }
    }
  }
  return pieces;
}

/** A link's pieces are kept apart, so that a search for `status` need not pass over every link that has the word in its path. */
const piecesOfLinks = (spelt: string): string[] =>
  Array.from(piecesWithGaps(spelt.split(' ').filter(mayBeLink).join(' ')), (piece) => `/ ${piece}`);

export function piecesOfPost(post: Parameters<typeof textOf>[0]): string[] {
  const text = textOf(post);
  const words = withoutLinkPaths(text);
  const spelt = spell(words);
  return [...piecesWithGaps(spelt), ...piecesOfLinks(words === text ? spelt : spell(text))];
}

export const piecesOfKey = (key: string): string[] =>
  mayBeLink(key) ? piecesOfLinks(key) : [...piecesIn(key)];
