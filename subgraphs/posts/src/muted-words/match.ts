import { foldCase, oncePer } from '@fanline/platform';
import { UNSPACED } from '../posts/marked-words.ts';

/**
 * The spelling in which words and texts are compared. It drops invisible signs and skin tones, and an apostrophe ends a
 * word, so that `cat` finds `cat's`. A muted word is stored under it, so it is a data format.
 */
export const toKey = (text: string): string =>
  foldCase(text.replaceAll(/[\p{Default_Ignorable_Code_Point}\p{Emoji_Modifier}]/gu, ''))
    .replaceAll(/[\s\p{Cc}'’]+/gu, ' ')
    .trim();

// Its boundaries follow Unicode's rules for all scripts, whatever the locale.
const segmenter = new Intl.Segmenter('en', { granularity: 'word' });

const BESIDE_UNSPACED = new RegExp(`(?<=${UNSPACED})|(?=${UNSPACED})`, 'uy');

/** The first place from `index` on at which a word may start or end. */
function nextBoundary(text: string, segments: Intl.Segments, index: number): number {
  BESIDE_UNSPACED.lastIndex = index;
  const around = segments.containing(index);
  if (!around || around.index === index || BESIDE_UNSPACED.test(text)) return index;
  const end = around.index + around.segment.length;
  const unspaced = text.slice(index, end).search(new RegExp(UNSPACED, 'u'));
  return unspaced < 0 ? end : index + unspaced;
}

function hasWhole(text: string, segments: Intl.Segments, key: string): boolean {
  for (let start = text.indexOf(key); start >= 0;) {
    const [boundary, end] = [nextBoundary(text, segments, start), start + key.length];
    if (boundary === start && nextBoundary(text, segments, end) === end) return true;
    start = text.indexOf(key, Math.max(boundary, start + 1));
  }
  return false;
}

export type Matcher = (post: { text: string }) => boolean;

// Requests share the posts that the process has cached, so most texts are folded once.
const keyOfPost = oncePer(({ text }: { text: string }) => toKey(text));

const escaped = (key: string): string => key.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** Finding a text's boundaries is slow, so that is done only for one that has a key somewhere. */
export function matcherOf(keys: string[]): Matcher {
  const anyKey = new RegExp(keys.map(escaped).join('|'));
  return (post) => {
    const text = keyOfPost(post);
    if (!anyKey.test(text)) return false;
    const segments = segmenter.segment(text);
    return keys.some((key) => hasWhole(text, segments, key));
  };
}
