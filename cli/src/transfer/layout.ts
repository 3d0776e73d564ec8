// Finds a delimited file's separator and header from its first lines, and stops where it would have to guess.
import { UsageError } from '@fanline/platform';
import { parse } from 'csv-parse/sync';
import type { Options } from 'csv-parse';
import { quote } from './cells.ts';
import type { Columns, Positions } from './header.ts';

export interface Layout {
  /** A space stands for any run of spaces and tabs. */
  separator: string;
  /** Data starts after this line. */
  skippedLines: number;
  header: string[] | null;
  positions: Positions;
}

const SEPARATORS = ['\t', ',', ';', '|', ' '];
const MOST_TITLE_LINES = 20;
const SHAPES = [/^\d+$/, /^[\da-f-]{32,36}$/i, /.@./];
const HEADER_WORD =
  /[_ ](id|name|handle)$|[a-z]I[dD]$|^(id|user|account|node|name|username|email)([_ ]?[ab])?$/;

export const isComment = (line: string): boolean => /^\s*(#|%|\/\/)/.test(line);

export const csvOptions = (separator: string): Options => ({
  delimiter: separator === ' ' ? [' ', '\t'] : separator,
  record_delimiter: '\n',
  relax_column_count: true,
  relax_quotes: true,
  trim: separator !== ' ',
});

function split(line: string, separator: string): string[] {
  try {
    const [cells = []] = parse(line, csvOptions(separator));
    return separator === ' ' ? cells.filter(Boolean) : cells;
  } catch {
    return [];
  }
}

function atLine<Result>(index: number, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw new UsageError(`line ${index + 1}: ${(error as Error).message}`);
  }
}

function findHeader(lines: string[], columns: Columns): Layout | null {
  const filled = lines.flatMap((line, index) => (line.trim() === '' ? [] : [index]));
  const firstData = filled.findIndex((index) => !isComment(lines[index] ?? ''));
  const plain = filled.filter((index) => !isComment(lines[index] ?? '')).slice(0, MOST_TITLE_LINES);
  // The comment just above the data may be the header, as in SNAP's edge lists.
  for (const index of [...plain, ...filled.slice(Math.max(0, firstData - 1), Math.max(0, firstData))]) {
    const line = String(lines[index]).replace(/^\s*(#|%|\/\/) */, '');
    const next = lines.slice(index + 1).find((later) => later.trim() !== '' && !isComment(later));
    const own = SEPARATORS.find((separator) => separator !== ' ' && line.includes(separator));
    for (const separator of own
      ? SEPARATORS.filter((it) => line.includes(it) && (it !== ' ' || own === '\t'))
      : [',', ' ']) {
      const header = split(line, separator);
      // A title or a comment can hold the right words; a header is also as wide as its data, and mostly names.
      const names = header.filter((cell) => columns.isName(cell)).length;
      const width = next === undefined ? header.length : split(next, separator).length;
      if (
        names === 0 ||
        (separator === ' ' && width !== header.length) ||
        (isComment(String(lines[index])) && width !== header.length)
      )
        continue;
      const positions = atLine(index, () => columns.match(header));
      if (columns.missingFrom(positions).length === 0)
        return { separator, skippedLines: index + 1, header, positions };
    }
  }
  return null;
}

/** A known name, a name like user_id, or a word above a column of numbers, UUIDs or addresses. */
function looksLikeHeader([first = [], ...rest]: string[][], columns: Columns, used: number[]): boolean {
  return used.some((position) => {
    const cell = first[position] ?? '';
    const breaksShape = (shape: RegExp): boolean =>
      rest.length > 0 && !shape.test(cell) && rest.every((row) => shape.test(row[position] ?? ''));
    return cell !== '' && (columns.isName(cell) || HEADER_WORD.test(cell) || SHAPES.some(breaksShape));
  });
}

export function findLayout(lines: string[], columns: Columns, mayHaveHeader: boolean): Layout {
  const found = mayHaveHeader ? findHeader(lines, columns) : null;
  if (found) return found;

  const data = lines.filter((line) => line.trim() !== '' && !isComment(line)).slice(0, 200);
  const widthIn = (separator: string): number =>
    data.filter((line) => split(line, separator).length > 1).length;
  const marked = SEPARATORS.slice(0, -1).find((separator) => widthIn(separator) > data.length / 2);
  // Edge lists mix tabs and spaces freely.
  const separator =
    marked === '\t' && widthIn('\t') < widthIn(' ')
      ? ' '
      : (marked ?? (columns.required.length > 1 ? ' ' : ','));
  const rows = data.map((line) => split(line, separator));
  const positions = columns.withoutHeader();
  const missing = columns.missingFrom(positions);
  const isUnknownHeader = mayHaveHeader && looksLikeHeader(rows, columns, [...positions.values()]);
  if (data.length > 0 && (missing.length > 0 || isUnknownHeader)) {
    const index = lines.indexOf(String(data[0]));
    const lacking = atLine(index, () => columns.missingFrom(columns.match(rows[0] ?? [])));
    const flag = `--columns ${(lacking.length > 0 ? lacking : columns.required).map((column) => `${column}=HEADER`).join()}`;
    throw new UsageError(
      `line ${index + 1}: ${quote(data[0])} is not a header that names ${columns.required.join(', ')}; map its columns with ${flag}` +
        (missing.length === 0 ? ', or pass --no-header if it is data' : ''),
    );
  }
  return { separator, skippedLines: 0, header: null, positions };
}
