import { foldCase, oncePer } from '@fanline/platform';

// These scripts put no space between words. The long vowel sign of Japanese belongs to no one script.
const UNSPACED = `[ー${['Han', 'Hiragana', 'Katakana', 'Yi', 'Thai', 'Lao', 'Khmer', 'Myanmar', 'Tai_Tham', 'Tai_Viet', 'New_Tai_Lue', 'Javanese', 'Balinese'].map((script) => `\\p{sc=${script}}`).join('')}]`;

// Folding would glue the first three to a word. The last two are invisible spaces; Persian writes one before an ending.
const SET_APART = new RegExp(
  String.raw`[™℠\p{No}]|(?<!${UNSPACED})\u200B(?!${UNSPACED})|(?<=\p{sc=Arabic})\u200C`,
  'gu',
);
// Invisible signs but those that spell a flag; skin tones; and the vowel points and the stretching of Hebrew and Arabic.
const DROPPED =
  /(?![\u{E0020}-\u{E007F}])\p{Default_Ignorable_Code_Point}|\p{Emoji_Modifier}|(?=\p{Mn})[\u0591-\u05C7\u064B-\u0652\u0670]|\u0640/gu;

/** The spelling in which words and texts are compared. A muted word is stored under it, so it is a data format. */
export const toKey = (text: string): string =>
  foldCase(text.replaceAll(SET_APART, ' $& ').replaceAll(DROPPED, ''))
    // Turkish pairs I with ı and İ with i, and other languages I with i.
    .replaceAll(/ı|i\u0307/g, 'i')
    .replaceAll(/[’ʼ]/g, "'")
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim();

// It follows Unicode's rules for all scripts, whatever the locale.
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

/** Boundaries that the segmenter does not give: a match marks one at each of its ends. */
const FURTHER_BOUNDARIES = new RegExp(
  [
    UNSPACED,
    // As in `spoiler:he` and `www.example.com`.
    String.raw`(?<=\p{L})[.:](?=\p{L})`,
    // As in `cat's` and `l'amour`, and not in `won't`.
    String.raw`'(?=s(?!\p{L}))|(?<=(?<!\p{L})\p{sc=Latin}{1,2})'(?=\p{L}{3})`,
  ].join('|'),
  'gu',
);

type Post = { text: string };

// Requests share the posts that the process has cached, so most texts are read once.
const keyOfPost = oncePer(({ text }: Post) => toKey(text));

/** For each place in the post's key, 1 if a word may start or end there. */
const boundariesOf = oncePer((post: Post): Uint8Array => {
  const text = keyOfPost(post);
  const boundaries = new Uint8Array(text.length + 1).fill(1, text.length);
  for (const { index } of segmenter.segment(text)) boundaries[index] = 1;
  for (const { index, 0: found } of text.matchAll(FURTHER_BOUNDARIES))
    boundaries[index] = boundaries[index + found.length] = 1;
  return boundaries;
});

function hasWhole(text: string, boundaries: Uint8Array, key: string): boolean {
  for (let start = text.indexOf(key); start >= 0; start = text.indexOf(key, boundaries.indexOf(1, start + 1)))
    if (boundaries[start] && boundaries[start + key.length]) return true;
  return false;
}

const escaped = (key: string): string => key.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');

export type Matcher = (post: Post) => boolean;

/** Finding a text's boundaries is slow, so that is done only for one that has a key somewhere. */
export function matcherOf(keys: string[]): Matcher {
  const anyKey = new RegExp(keys.map(escaped).join('|'));
  return (post) => {
    const text = keyOfPost(post);
    return anyKey.test(text) && keys.some((key) => hasWhole(text, boundariesOf(post), key));
  };
}
