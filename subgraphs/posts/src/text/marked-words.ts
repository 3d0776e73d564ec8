// Finds the words of a text that start with a sign, as mentions and tags do, and tells them from the parts of a link.

export interface MarkedWord {
  /** Without the sign. */
  word: string;
  /** Of the sign, in UTF-16 code units. */
  start: number;
}

/** A letter of a script that puts no space between words. The Japanese signs at the start belong to no one script. */
export const UNSPACED = String.raw`[\u3099\u309Aー〆ｰﾞﾟ${['Han', 'Hiragana', 'Katakana', 'Yi', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tai_Tham', 'Tai_Viet', 'New_Tai_Lue', 'Javanese', 'Balinese'].map((script) => `\\p{sc=${script}}`).join('')}]`;

const SCHEME = String.raw`(?:https?|(?<![a-z])[a-z]{2,20}):\/\/`;
// The last part of a host, before a path or a query. `Vue.js/React` is no link.
const END_OF_HOST = String.raw`(?<=\w)\.(?!js\/)[a-z]{2,63}(?::\d{1,5})?(?=\/|\?\w{1,30}=)`;
// The two ranges are Chinese and Japanese punctuation.
const AFTER_LINK = String.raw`\s<>"“”«»…—\p{Extended_Pictographic}\u3000-\u303F\uFF01-\uFF65`;
const LINK = String.raw`(?<upToPath>(?:${SCHEME}|(?<!\w)www\.(?=\w)|${END_OF_HOST})[^/?#${AFTER_LINK}]*)[^${AFTER_LINK}]*`;
const LINKS = new RegExp(LINK, 'giu');

/** Cuts each link down to its host, which leaves out its path, query and fragment. */
export const withoutLinkPaths = (text: string): string => text.replaceAll(LINKS, '$<upToPath> ');

// Unicode counts these as marks, but they end an emoji and not a word.
const END_OF_EMOJI = String.raw`[\uFE0E\uFE0F\u20E3]`;
const PART_OF_WORD = String.raw`(?!${UNSPACED}|${END_OF_EMOJI})[\p{L}\p{M}\p{N}_&]`;
// The start of a word that is masked with symbols, such as `f*@k`. In `Hi!@wren` the symbol ends a sentence.
const MASKED_WORD = String.raw`\p{sc=Latin}[!@#$%&*]{1,8}(?<!\p{L}{2}!{1,8})`;
// `RT@wren` is how people have long credited a post that they copy.
const AFTER_RT = String.raw`(?<=(?<!${PART_OF_WORD})RT)(?=[@＠])`;

/** Each word takes work, and a mention a lookup. So the search ends once the words found have this many UTF-16 code units. */
const MOST_UNITS = 8192;

/** `signs` and `letter` are character classes. A sign inside a word or a link starts nothing. */
export function defineWordFinder(signs: string, letter: string): (text: string) => MarkedWord[] {
  const hasSign = new RegExp(signs, 'u');
  const sign = String.raw`(?=${signs})(?:(?<!${PART_OF_WORD}|${MASKED_WORD})|${AFTER_RT}).(?!\p{M})`;
  const word = String.raw`(?<word>(?:(?!\p{Emoji}?${END_OF_EMOJI}|${SCHEME})${letter})+)`;
  const pattern = new RegExp(`${LINK}|${sign}${word}`, 'giu');
  return (text) => {
    const words: MarkedWord[] = [];
    let units = 0;
    for (const { groups, index, 0: found } of hasSign.test(text) ? text.matchAll(pattern) : []) {
      if (!groups?.word) continue;
      words.push({ word: groups.word, start: index });
      if ((units += found.length) >= MOST_UNITS) break;
    }
    return words;
  };
}
