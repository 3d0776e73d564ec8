// Writes CSV that a spreadsheet opens as text. A cell that would start a formula gets an apostrophe before it, and so
// does one that only looks as if it had got one. That makes the step safe to undo.
import { stringify } from 'csv-stringify/sync';

const STARTS_FORMULA = /^'*\s*[=+\-@＝＋－＠]|^'*[\t\r]/;

export const toCsv = (rows: string[][]): string =>
  stringify(
    rows.map((row) => row.map((cell) => (STARTS_FORMULA.test(cell) ? `'${cell}` : cell))),
    // A reader may trim a cell that is not in quotes, and a spreadsheet may split one at these signs.
    { quoted_match: /^\s|\s$|[;\t|]/ },
  );

export const withoutApostrophe = (cell: string): string =>
  cell.startsWith("'") && STARTS_FORMULA.test(cell) ? cell.slice(1) : cell;
