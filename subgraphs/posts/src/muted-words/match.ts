import { notedOnRow } from '@fanline/platform';
import { wordsOf } from '../hydration/parts.ts';
import { withoutLinkPaths } from '../text/marked-words.ts';
import { boundariesIn, START_OR_END } from './boundaries.ts';
import { GAP, spell } from './spelling.ts';

type Post = Parameters<typeof wordsOf>[0];

/** A text with invisible spaces is searched in two lines: one has spaces in their place, and the other has nothing. */
const toSearched = (spelt: string): string =>
  spelt.includes(GAP) ? `${spelt.replaceAll(GAP, ' ')}\n${spelt.replaceAll(GAP, '')}` : spelt;

interface Words {
  text: string;
  boundaries: Uint8Array;
}

function toWords(written: string): Words {
  const spelt = spell(written);
  const spaced = boundariesIn(spelt.replaceAll(GAP, ' '));
  const joined = spelt.includes(GAP) ? spaced.filter((_boundary, at) => spelt[at] !== GAP) : [];
  return { text: toSearched(spelt), boundaries: Uint8Array.from([...spaced, ...joined]) };
}

/** The bar keeps a phrase from running from one part of a post into the next. */
const textOf = (post: Post): string => wordsOf(post).join(' | ');

// Requests share the rows that the process has in memory, so most texts are read once.
const searchedTextOf = notedOnRow((post: Post) => toSearched(spell(textOf(post))));
const wordsOnlyOf = notedOnRow((post: Post) => toWords(withoutLinkPaths(textOf(post))));
const wordsAndPathsOf = notedOnRow((post: Post) => toWords(textOf(post)));

function hasWhole(post: Post, key: string): boolean {
  // A link's path is not the post's words, but someone may mute a link such as `videos.example/shorts`.
  const { text, boundaries } = key.includes('/') ? wordsAndPathsOf(post) : wordsOnlyOf(post);
  for (let start = text.indexOf(key); start >= 0;) {
    const end = start + key.length;
    const isLongerTag = key.startsWith('#') && /^_[\p{L}\p{N}]/u.test(text.slice(end, end + 3));
    if (boundaries[start] === START_OR_END && boundaries[end] && !isLongerTag) return true;
    start = text.indexOf(key, boundaries.indexOf(START_OR_END, start + 1));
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
