// JavaScript has no case folding. Going down, up and down again joins the same letters as Unicode's full folding does,
// such as ß and ss, except that it would join the Turkish ı to i. One letter at a time, final sigma is no special case.
const foldLetter = (letter: string): string =>
  letter === 'ı' ? letter : letter.toLowerCase().toUpperCase().toLowerCase();

/** One spelling for all texts that are equal under NFKC and case folding. Handles are stored under it, so it cannot change. */
export const foldCase = (text: string): string =>
  text
    .normalize('NFKD')
    .replaceAll(/[^\0-\x7F]/gu, foldLetter)
    .replaceAll(/[A-Z]+/g, (letters) => letters.toLowerCase())
    .normalize('NFKC');

// The invisible characters after a black flag say which flag it is, so the first group keeps them.
const INVISIBLE = /(🏴[\u{E0020}-\u{E007F}]+)|\p{Default_Ignorable_Code_Point}/gu;
// The vowel points of Hebrew and Arabic, and the line that stretches an Arabic word.
const OPTIONAL = /(?=\p{Mn})[\u0591-\u05C7\u064B-\u0652\u0670]|\u0640/gu;

/**
 * One spelling for all the ways to type the same words. Tags, muted words and search terms are stored in it, so a change
 * needs a migration that emits their `installed` events.
 */
export const foldWords = (text: string): string =>
  foldCase(
    text
      // Japanese keyboards give one or the other for the wave dash.
      .replaceAll('\uFF5E', '\u301C')
      .normalize('NFKD')
      .replaceAll(INVISIBLE, '$1')
      .replaceAll(OPTIONAL, '')
      // Turkish pairs I with ı and İ with i, and other languages pair I with i. So all four are one letter.
      .replaceAll(/[Iiı]\u0307+|ı/g, 'i'),
  );
