// A post stores bindings: which account each handle in its text named when it was written. Where the mentions stand is
// read from the text itself, so the two cannot disagree.
import { foldCase } from '@fanline/platform';
import { defineWordFinder } from '../posts/marked-words.ts';

export const MOST_MENTIONS = 50;
const LONGEST_HANDLE = 64;

export interface Mention {
  userId: bigint;
  /** Case-folded, as it was written. */
  handle: string;
  start: number;
  end: number;
}

const findWords = defineWordFinder('[@＠]', String.raw`[\p{L}\p{M}\p{Nd}_.\-]`);

/**
 * What a word may mean, best first: all of it; without the dots and dashes that end a sentence; or its start, if text in
 * another script follows with no space. Where no handle has a dot or a dash, those end one too.
 */
function handlesIn(word: string, areHandlesWide: boolean): string[] {
  const [start] = /^\w+(?![\p{sc=Latin}\p{M}\w])/u.exec(word) ?? [];
  const isCutAtDot = /[.-]/.test(word[start?.length ?? 0] ?? '');
  const handles = [
    word,
    word.replace(/(?<![.-])[.-]+$/, ''),
    areHandlesWide && isCutAtDot ? '' : (start ?? ''),
  ];
  return [...new Set(handles)].filter((handle) => handle !== '' && handle.length <= 2 * LONGEST_HANDLE);
}

/** `@name@host` is an account on another server. */
const wordsIn = (text: string): ReturnType<typeof findWords> =>
  findWords(text).filter(
    ({ word, start }) => !/^([\w.-]*\w)@/.test(text.slice(start + 1, start + word.length + 2)),
  );

/** The case-folded handles that the text may mention. */
export const possibleHandles = (text: string, areHandlesWide: boolean): string[] => [
  ...new Set(wordsIn(text).flatMap(({ word }) => handlesIn(word, areHandlesWide).map(foldCase))),
];

/** A binding is stored, so its form is a data format. */
export const toBinding = ({ handle, userId }: Pick<Mention, 'handle' | 'userId'>): string =>
  `${handle}:${userId}`;

export const BINDING = /^(.+):(\d{1,18}|[1-8]\d{18})$/;

const idsByHandle = (bindings: string[]): Map<string, bigint> =>
  new Map(
    bindings.map((binding) => {
      const colon = binding.lastIndexOf(':');
      return [binding.slice(0, colon), BigInt(binding.slice(colon + 1))];
    }),
  );

export function mentionsIn({ text, mentions: bindings }: { text: string; mentions: string[] }): Mention[] {
  if (bindings.length === 0) return [];
  const ids = idsByHandle(bindings);
  return wordsIn(text)
    .flatMap(({ word, start }) => {
      const written = handlesIn(word, false).find((handle) => ids.has(foldCase(handle)));
      if (written === undefined) return [];
      const handle = foldCase(written);
      return { userId: ids.get(handle) as bigint, handle, start, end: start + 1 + written.length };
    })
    .slice(0, MOST_MENTIONS);
}
