import { notedOnRow } from '@fanline/platform';
import { wordsOf } from '../hydration/parts.ts';
import { withoutLinkPaths } from '../text/marked-words.ts';
import { Boundaries, START_OR_END } from './boundaries.ts';
import { GAP, spell } from './spelling.ts';

type Post = Parameters<typeof wordsOf>[0];

/** A text with invisible spaces is searched in two lines: one has spaces in their place, and the other has nothing. */
export const toSearched = (spelt: string): string =>
  spelt.includes(GAP) ? `${spelt.replaceAll(GAP, ' ')}\n${spelt.replaceAll(GAP, '')}` : spelt;

interface Words {
  text: string;
  /** Those of its first line. */
  boundaries: Boundaries;
  /** For each place in its second line, the same place in the first. */
  places: Uint32Array;
}

function toWords(written: string): Words {
  const spelt = spell(written);
  const places = new Uint32Array(spelt.includes(GAP) ? spelt.length + 1 : 0)
    .map((_zero, at) => at)
    .filter((at) => spelt[at] !== GAP);
  return { text: toSearched(spelt), boundaries: new Boundaries(spelt.replaceAll(GAP, ' ')), places };
}

/** The bar keeps a phrase from running from one part of a post into the next. */
export const textOf = (post: Post): string => wordsOf(post).join(' | ');

// Requests share the rows that the process has in memory, so most texts are read once.
const searchedTextOf = notedOnRow((post: Post) => toSearched(spell(textOf(post))));
const wordsOnlyOf = notedOnRow((post: Post) => toWords(withoutLinkPaths(textOf(post))));
const wordsAndPathsOf = notedOnRow((post: Post) => toWords(textOf(post)));

/** A link's path is not the post's words, but someone may mute a link such as `videos.example/shorts`. */
export const mayBeLink = (key: string): boolean => key.includes('/');

function hasWhole(post: Post, key: string): boolean {
  const { text, boundaries, places } = mayBeLink(key) ? wordsAndPathsOf(post) : wordsOnlyOf(post);
  const secondLine = boundaries.known.length;
  const boundaryAt = (at: number): number | undefined =>
    boundaries.at(at < secondLine ? at : (places[at - secondLine] as number));
  for (let start = text.indexOf(key); start >= 0; start = text.indexOf(key, start)) {
    const end = start + key.length;
    const isLongerTag = key.startsWith('#') && /^_[\p{L}\p{N}]/u.test(text.slice(end, end + 3));
    if (boundaryAt(start) === START_OR_END && boundaryAt(end) && !isLongerTag) return true;
    do start++;
    while (start < text.length && boundaryAt(start) !== START_OR_END);
  }
  return false;
}

const escaped = (key: string): string => key.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&');

export type Matcher = (post: Post) => boolean;

/** Finding a text's boundaries is slow, so that is done only for one that has a key somewhere. */
export function matcherOf(keys: string[]): Matcher {
  const anyKey = new RegExp(keys.map(escaped).join('|'));
  return (post) => {
    const text = searchedTextOf(post);
    return anyKey.test(text) && keys.some((key) => text.includes(key) && hasWhole(post, key));
  };
}
