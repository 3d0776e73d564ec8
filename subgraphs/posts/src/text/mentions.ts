// A post stores bindings: which account each handle in its text named when it was written. Where the mentions stand is
// read from the text itself, so the two cannot disagree.
import { foldCase } from '@fanline/platform';
import { defineWordFinder, type MarkedWord } from './marked-words.ts';

export const MOST_MENTIONS = 50;
const LONGEST_HANDLE = 64;

export interface Mention {
  userId: bigint;
  /** The name of its binding: the handle that was written, case-folded. */
  handle: string;
  start: number;
  end: number;
}

const findWords = defineWordFinder('[@＠]', String.raw`[\p{L}\p{M}\p{Nd}_.\-]`);

/** Ends the name of a binding that also holds before a dot or a dash, as in `@anna.Hello`. No handle has this sign. */
export const BEFORE_DOT = '+';

// As in `wren.example` and `Wren.Bsky.Social`. In `wren.Hello` the dot ends a sentence.
const DOTTED_NAME = /^[\w-]+\.(?:[a-z\d_]|[A-Z]{2}|[\w-]+\.\w)/;

interface Reading {
  written: string;
  /** Of the binding that makes it a mention. */
  name: string;
}

/** The handles that a word may mean, best first. */
function readingsOf(word: string): Reading[] {
  const withoutFullStop = word.replace(/(?<![.-])[.-]+$/, '');
  const [beforePause = ''] = word.split(/[.-]{2}/, 1);
  const [beforeOtherScript = ''] = /^[\p{sc=Latin}\p{M}\w.-]*/u.exec(word) ?? [];
  const [beforeDot = ''] = DOTTED_NAME.test(word) ? [] : (/^\w+(?=[.-]+[^.-])/.exec(word) ?? []);
  const toReading = (written: string, ending = ''): Reading[] =>
    written === '' || written.length > 2 * LONGEST_HANDLE
      ? []
      : [{ written, name: foldCase(written) + ending }];
  const handles = new Set([word, withoutFullStop, beforePause, beforeOtherScript]);
  return [...[...handles].flatMap((written) => toReading(written)), ...toReading(beforeDot, BEFORE_DOT)];
}

const HOST = /^[\w-]+\.[a-z]/i;

/** `@name@host` is an account on another server, and `名前@host.example` an email address. */
function isAddress(text: string, { word, start }: MarkedWord): boolean {
  const rest = text.slice(start + 1 + word.length);
  if (/^[@＠]/.test(rest) && (/^[\w.-]*\w$/.test(word) || HOST.test(rest.slice(1)))) return true;
  return /\p{L}/u.test(text[start - 1] ?? '') && HOST.test(word);
}

const wordsIn = (text: string): MarkedWord[] => findWords(text).filter((word) => !isAddress(text, word));

/** The names of the bindings that the text may need. Where handles can have dots, `@anna.Smith` never means `anna`. */
export const possibleHandles = (text: string, areHandlesWide: boolean): string[] =>
  [...new Set(wordsIn(text).flatMap(({ word }) => readingsOf(word).map(({ name }) => name)))].filter(
    (name) => !(areHandlesWide && name.endsWith(BEFORE_DOT)),
  );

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
      const reading = readingsOf(word).find(({ name }) => ids.has(name));
      if (!reading) return [];
      const { name: handle, written } = reading;
      return { userId: ids.get(handle) as bigint, handle, start, end: start + 1 + written.length };
    })
    .slice(0, MOST_MENTIONS);
}

export const mentionedIds = (post: { text: string; mentions: string[] }): bigint[] => [
  ...new Set(mentionsIn(post).map(({ userId }) => userId)),
];
