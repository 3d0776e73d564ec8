// Finds a delimited file's separator and header from its first lines, and stops where it would have to guess.
import { UsageError } from '@fanline/platform';
import { parse } from 'csv-parse/sync';
import { quote } from '../cells.ts';
import type { Positions, RowReader } from '../row.ts';
import { withoutApostrophe } from '../spreadsheet.ts';
import type { Columns } from './header.ts';
import { atLine, isComment, isFilled } from './lines.ts';
import { checkNotLists } from './other-kinds.ts';

export interface Layout {
  /** A space stands for any run of spaces and tabs. */
  separator: string;
  /** Data starts after this line. */
  skippedLines: number;
  header: string[] | null;
  positions: Positions;
  read: RowReader;
  /** Gives a row's cells as they were before an import wrote it into a file of rejected rows. */
  restore?: (values: string[]) => string[];
  /** The header of the rows' `source`, where `read` gives them one that differs from their cells. */
  sourceHeader?: string[];
  /** How many rows the file says that it has. */
  rows?: number;
  /** The position of a cell that no row may end before. */
  lastHiding?: number;
}

type HeaderLine = Omit<Layout, 'read' | 'header'> & { header: string[] };

const MARKS = ['\t', ',', ';', '|'];
const MOST_TITLE_LINES = 20;
const SHAPES = [/^\d+$/, /^[\da-f-]{32,36}$/i, /.@./];
const HEADER_WORD =
  /[_ ](id|name|handle)$|[a-z]I[dD]$|^(id|user|account|node|name|username|email)([_ ]?[ab])?$|^whom?$/;

/** One row's cells. Throws csv-parse's error if its quotes are wrong. */
export function splitRow(row: string, separator: string): string[] {
  const isSpace = separator === ' ';
  // A row with no quote is split directly, at a tenth of the parser's cost.
  if (!row.includes('"'))
    return isSpace ? row.split(/[ \t]+/).filter(Boolean) : row.split(separator).map((cell) => cell.trim());
  const [cells = []] = parse(row, {
    delimiter: isSpace ? [' ', '\t'] : separator,
    record_delimiter: '\n',
    // A stray quote is text within one line. Across lines, it would join rows.
    relax_quotes: !row.includes('\n'),
    trim: !isSpace,
  });
  return isSpace ? cells.filter(Boolean) : cells;
}

function split(line: string, separator: string): string[] {
  try {
    return splitRow(line, separator);
  } catch {
    // The line may end inside a quoted cell.
    return line.split(separator);
  }
}

function headerAt(lines: string[], index: number, columns: Columns): HeaderLine | null {
  const source = lines[index] ?? '';
  const line = source.replace(/^\s*(#|%|\/\/) */, '');
  const next = lines.slice(index + 1).find(isFilled);
  const marks = MARKS.filter((mark) => line.includes(mark));
  for (const separator of marks.length === 0 ? [',', ' '] : marks[0] === '\t' ? [...marks, ' '] : marks) {
    const header = split(line, separator);
    if (!header.some((cell) => columns.isName(cell))) continue;
    // A title or a comment can hold the right words; a header is also as wide as its data.
    const mayBeProse = separator === ' ' || isComment(source);
    if (mayBeProse && next !== undefined && split(next, separator).length !== header.length) continue;
    const positions = atLine(index + 1, () => columns.match(header));
    if (columns.missingFrom(positions).length === 0)
      return { separator, skippedLines: index + 1, header, positions };
  }
  return null;
}

function findHeader(lines: string[], columns: Columns): HeaderLine | null {
  const filled = lines.flatMap((line, index) => (isFilled(line) ? [index] : [])).slice(0, MOST_TITLE_LINES);
  // The comment just above the data may be the header, as in SNAP's edge lists.
  const comment = lines.slice(0, filled[0] ?? 0).findLastIndex(isComment);
  for (const index of [...filled, comment]) {
    const layout = headerAt(lines, index, columns);
    if (layout) return layout;
  }
  return null;
}

/** What stands above the header is a title, unless it could be a row. */
function checkTitle(lines: string[], layout: HeaderLine, columns: Columns): void {
  const { separator, skippedLines, positions } = layout;
  for (const [index, line] of lines.slice(0, skippedLines - 1).entries()) {
    const cells = split(line, separator);
    if (!isFilled(line) || !cells.some(Boolean)) continue;
    const couldBeRow =
      cells.length === layout.header.length &&
      columns.required.every((column) => /^\S*[^\s:]$/.test(cells[positions.get(column) ?? 0] ?? ''));
    if (couldBeRow)
      throw new UsageError(
        `line ${index + 1}: ${quote(line)} may be a row, or a title above a header on line ${skippedLines}; pass --no-header if both are data, or start the title with #`,
      );
    columns.onNote(`line ${index + 1} is left out as a title: ${quote(line)}`);
  }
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

/** In a graph, rows share accounts. A first row of words that is the only one to share none is not part of it. */
function standsApart(rows: string[][], used: number[]): boolean {
  const names = rows.map((row) => used.map((position) => row[position] ?? ''));
  const [first, ...rest] = names.map((own, index) =>
    names.some((other, at) => at !== index && own.some((name) => other.includes(name))),
  );
  return first === false && rest.length > 0 && rest.every(Boolean) && !/[\d@]/.test(String(names[0]));
}

function isPairWithBars(line: string): boolean {
  const names = line.trim().split(/[ \t]+/);
  return names.length === 2 && names.every((name) => name.slice(1, -1).includes('|'));
}

/** Auth0 writes a subject as `auth0|1001`, with the provider's name before the bar. */
function hasBarsInNames(data: string[], required: number): boolean {
  const [first, ...others] = data.map((line) => line.trim().split('|')[0]);
  return (
    data.some((line) =>
      /^\s*(auth0|[\w-]*oauth2|facebook|github|apple|twitter|linkedin|windowslive|samlp|waad|oidc)\|/.test(
        line,
      ),
    ) ||
    data.every(isPairWithBars) ||
    (required === 1 && others.every((name) => name === first))
  );
}

const withReader = (found: HeaderLine, columns: Columns): Layout => ({
  ...found,
  read: columns.readerOf(found.header, found.positions),
  lastHiding: columns.lastHiding(found.header, found.positions),
});

/** For a file that `--rejects` wrote. A spreadsheet may have saved it again with another separator. */
export function rejectsLayout(lines: string[], columns: Columns): Layout {
  const index = lines.findIndex(isFilled);
  const line = lines[index] ?? '';
  const separator = /[\t,;|]/.exec(line)?.[0] ?? ',';
  const restore = (values: string[]): string[] => values.slice(1).map(withoutApostrophe);
  const header = restore(split(line, separator));
  const positions = atLine(index + 1, () => columns.match(header));
  const missing = columns.missingFrom(positions);
  if (missing.length > 0)
    throw new UsageError(
      `has no column ${missing.join(', ')}; pass the --columns and --as of the first import`,
    );
  return withReader({ separator, skippedLines: index + 1, header, positions, restore }, columns);
}

export function findLayout(lines: string[], columns: Columns, mayHaveHeader: boolean): Layout {
  const found = mayHaveHeader ? findHeader(lines, columns) : null;
  if (found) {
    checkTitle(lines, found, columns);
    return withReader(found, columns);
  }

  const data = lines
    .filter((line) => isFilled(line) || (columns.kind.hasOwnWords && /^#\S/.test(line)))
    .slice(0, 200);
  const widthIn = (separator: string): number =>
    data.filter((line) => split(line, separator).length > 1).length;
  const marks = MARKS.filter((mark) => mark !== '|' || !hasBarsInNames(data, columns.required.length));
  const marked = marks.find((separator) => widthIn(separator) > data.length / 2);
  // Edge lists mix tabs and spaces freely.
  const isSpaced = marked === '\t' ? widthIn('\t') < widthIn(' ') : !marked && columns.required.length > 1;
  // A person's own words may hold spaces and commas, so a line of them stays whole unless most lines have a mark.
  const separator = columns.kind.hasOwnWords ? (marked ?? '\t') : isSpaced ? ' ' : (marked ?? ',');
  const rows = data.map((line) => split(line, separator));
  if (columns.kind.isPair && !columns.areNamed && columns.required[0] !== 'list') checkNotLists(rows);
  const positions = columns.withoutHeader();
  const missing = columns.missingFrom(positions);
  const used = [...positions.values()];
  const isUnknownHeader = mayHaveHeader && (looksLikeHeader(rows, columns, used) || standsApart(rows, used));
  if (data.length > 0 && (missing.length > 0 || isUnknownHeader)) {
    const index = lines.indexOf(String(data[0]));
    const lacking = atLine(index + 1, () => columns.missingFrom(columns.match(rows[0] ?? [])));
    const flag = `--columns ${(lacking.length > 0 ? lacking : columns.required).map((column) => `${column}=HEADER`).join()}`;
    throw new UsageError(
      `line ${index + 1}: ${quote(data[0])} is not a header that names ${columns.required.join(', ')}; map its columns with ${flag}` +
        (missing.length === 0 ? ', or pass --no-header if it is data' : ''),
    );
  }
  // Among rows of words that share few accounts, nothing tells an unknown header from a row.
  if (mayHaveHeader && data[0] !== undefined && !/[\d@]/.test(data[0]))
    columns.onNote(`found no header, so ${quote(data[0])} is read as a row`);
  // The rows may differ in width, and each width has its own unread columns.
  const readers: RowReader[] = [];
  const read: RowReader = (values, line) =>
    (readers[values.length] ??= columns.readerOf(
      values.map(() => ''),
      positions,
    ))(values, line);
  return { separator, skippedLines: 0, header: null, positions, read };
}
