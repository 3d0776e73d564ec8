// The spelling in which muted words and the texts of posts are compared.
import { foldWords } from '@fanline/platform';

// Folding would glue these to the word before them.
const SET_APART = /[™℠\p{No}]/gu;
// A zero-width space, a control character, or the non-joiner that Persian writes before an ending.
const INVISIBLE_SPACE = /\u200B|(?!\s)\p{Cc}|(?<=\p{sc=Arabic})\u200C/gu;

/** Stands for an invisible space, which may be between two words or inside one. */
export const GAP = '\0';

/** Normalizing a run of marks takes quadratic time, so a long text is cut up, at spaces if it has any. */
const piecesOf = (text: string): string[] => text.match(/[^]{1,2048}(?=\s|$)|[^]{1,2048}/gu) ?? [];

/** Folding makes 18 letters of one ligature. Only a long text of such signs grows by more than this, and its rest is not read. */
const MOST_GROWTH = 40_000;

function foldInPieces(text: string): string {
  let folded = '';
  for (const piece of piecesOf(text))
    if (folded.length < text.length + MOST_GROWTH) folded += foldWords(piece);
  return folded;
}

export const spell = (text: string): string =>
  foldInPieces(text.replaceAll(SET_APART, ' $& ').replaceAll(INVISIBLE_SPACE, GAP))
    .replaceAll(/\p{Emoji_Modifier}/gu, '')
    .replaceAll(/[’ʼ]/g, "'")
    .replaceAll(/[\s\0]+/g, (spaces) => (/\s/.test(spaces) ? ' ' : GAP));

/** A muted word is stored under this key, so a change to it needs `muted-words.installed` again. */
export const toKey = (text: string): string =>
  spell(text.replaceAll('\u200B', '')).replaceAll(GAP, ' ').trim();
