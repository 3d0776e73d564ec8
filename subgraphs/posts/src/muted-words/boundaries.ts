import { UNSPACED } from '../text/marked-words.ts';

// It follows Unicode's rules for all scripts, whatever the locale.
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

// Korean attaches its particles to the noun, so a word may end before them.
const BEFORE_PARTICLES =
  /(?=(?:[이가은는을를의에께와과도만로랑들]|에서|에게|한테|으로|부터|까지|처럼|보다|하고|이다|입니다){1,3}(?!\p{L}))/gu;

/** Boundaries that the segmenter does not give: a match marks one at each of its ends. */
const FURTHER_BOUNDARIES = new RegExp(
  [
    UNSPACED,
    // As in `spoiler:he` and `www.example.com`.
    String.raw`(?<=\p{L})[.:](?=\p{L})`,
    // As in `cat's` and `l'amour`, and not in `won't`.
    String.raw`'(?=s(?!\p{L}))|(?<=(?<!\p{L})\p{sc=Latin}{1,2})'(?=\p{L}{3})`,
    // As in `_cat_` and `cat_food`, and not in a handle.
    String.raw`_(?<!@[\p{L}\p{M}\p{N}_]{1,64})`,
  ].join('|'),
  'gu',
);

export const START_OR_END = 1;
const END_ONLY = 2;

/** For each place in the text, its end included, whether a word may start or end there; 0 if neither. */
function boundariesIn(text: string): Uint8Array {
  const boundaries = new Uint8Array(text.length + 1).fill(START_OR_END, text.length);
  for (const { index } of text.matchAll(BEFORE_PARTICLES)) boundaries[index] = END_ONLY;
  for (const { index } of segmenter.segment(text)) boundaries[index] = START_OR_END;
  for (const { index, 0: found } of text.matchAll(FURTHER_BOUNDARIES))
    boundaries[index] = boundaries[index + found.length] = START_OR_END;
  return boundaries;
}

const UNKNOWN = 3;
const [PIECE, MARGIN] = [500, 130];

/** Segmenting is slow, and quadratic in Node. So it is done only for the pieces of a text that are asked about, each with a margin. */
export class Boundaries {
  readonly known: Uint8Array;

  constructor(readonly text: string) {
    this.known = new Uint8Array(text.length + 1).fill(UNKNOWN);
  }

  at(place: number): number | undefined {
    if (this.known[place] === UNKNOWN) {
      const start = place - (place % PIECE);
      const from = Math.max(0, start - MARGIN);
      const found = boundariesIn(this.text.slice(from, start + PIECE + MARGIN));
      this.known.set(found.subarray(start - from, start - from + PIECE), start);
    }
    return this.known[place];
  }
}
