// JavaScript has no case folding. Going down, up and down again joins the same letters as Unicode's full folding does,
// such as ß and ss, except that it would join the Turkish ı to i. One letter at a time, final sigma is no special case.
const foldLetter = (letter: string): string =>
  letter === 'ı' ? letter : letter.toLowerCase().toUpperCase().toLowerCase();

/** One spelling for all texts that are equal under NFKC and case folding. It is stored in keys, so it is a data format. */
export const foldCase = (text: string): string =>
  text
    .normalize('NFKD')
    .replaceAll(/[^\0-\x7F]/gu, foldLetter)
    .replaceAll(/[A-Z]+/g, (letters) => letters.toLowerCase())
    .normalize('NFKC');

/** In code point order, every text that starts with the prefix sorts before this one. */
export const endOfPrefix = (prefix: string): string => `${prefix}\u{10FFFF}`;
