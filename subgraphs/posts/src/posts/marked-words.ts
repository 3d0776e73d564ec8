// Finds the words of a text that start with a sign, as mentions and tags do.

export interface MarkedWord {
  /** Without the sign. */
  word: string;
  /** Of the sign, in UTF-16 code units. */
  start: number;
}

// An address starts with a scheme, with www, or with a host's last part and a slash. Chinese and Japanese punctuation ends it.
const ADDRESS = String.raw`(?:https?:\/\/|(?<!\w)www\.(?=\w)|(?<=\w)\.[a-z]{2,63}\/)[^\s\u3000-\u303F\uFF01-\uFF65]*`;
// These scripts put no space between words, so a sign may follow a letter of theirs.
const UNSPACED = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Thai}\p{scx=Lao}\p{scx=Khmer}\p{scx=Myanmar}]`;
// Unicode counts these two as marks, but they end an emoji and not a word.
const END_OF_EMOJI = String.raw`[\uFE0F\u20E3]`;
const INSIDE_A_WORD = String.raw`(?!${UNSPACED}|${END_OF_EMOJI})[\p{L}\p{M}\p{N}_&]`;

/** `signs` and `letter` are character classes. A sign inside a word or a web address starts nothing. */
export function defineWordFinder(signs: string, letter: string): (text: string) => MarkedWord[] {
  const hasSign = new RegExp(signs, 'u');
  const pattern = new RegExp(
    String.raw`${ADDRESS}|(?<!${INSIDE_A_WORD})${signs}(?!\p{M})((?:(?!${END_OF_EMOJI})${letter})+)`,
    'giu',
  );
  return (text) =>
    hasSign.test(text)
      ? [...text.matchAll(pattern)].flatMap(({ 1: word, index }) => (word ? { word, start: index } : []))
      : [];
}
