// The rows of CSV, TSV or an edge list, once its layout is known.
import { UsageError, type Transfer } from '@fanline/platform';
import type { CsvError } from 'csv-parse/sync';
import { SPREADSHEET_ERROR } from '../cells.ts';
import { splitRow, type Layout } from './layout.ts';
import { isComment, isTableFrame, linesOf, LONGEST_ROW } from './lines.ts';
import { pick, type FileRow } from '../row.ts';

const FREE_TEXT = ['text', 'bio', 'display_name'];

const unclosed = (line: number): UsageError =>
  new UsageError(`line ${line}: a quote opens here and is not closed; write a quote inside quotes as ""`);

function widthFault(values: string[], header: string[], lastHiding: number): string | null {
  if (values.length > header.length && values.slice(header.length).some(Boolean))
    return 'has more cells than the header; put text that holds the separator in quotes';
  // A footer such as "Total" is no account.
  if (values.length === 1 && header.length > 1) return `has one cell, and the header has ${header.length}`;
  return values.length <= lastHiding
    ? `ends before ${header[lastHiding]}; give it every cell, and put text that holds a line break in quotes`
    : null;
}

/** Postgres and MySQL write a line break in TSV as `\n`. In other TSV those are two characters, and nothing tells which. */
function checkNoEscapes(values: string[], { line, text }: { line: number; text: string }): void {
  const isBare = (value: string): boolean => !text.includes(`"${value.replaceAll('"', '""')}"`);
  const escaped = values.find((value) => /\\[\\nrt]/.test(value) && isBare(value));
  if (escaped !== undefined)
    throw new UsageError(
      `line ${line}: the backslash in ${escaped.slice(0, 60)} may be an escape, as in Postgres's text format; write the file as CSV, with COPY … (FORMAT csv, HEADER), or put the cell in quotes if it is meant as it stands`,
    );
}

export async function* delimitedRows(
  text: AsyncIterable<string>,
  { separator, skippedLines, header, positions, read, restore, lastHiding = -1 }: Layout,
  kind: Transfer,
): AsyncGenerator<FileRow[]> {
  // A post may start with #, so where free text comes first, only a line with one cell is a comment.
  const startsWithText = FREE_TEXT.some((column) => positions.get(column) === 0);
  const isNote = kind.hasOwnWords ? (text: string): boolean => /^\s*(#|%|\/\/)\s/.test(text) : isComment;
  const isSkipped = (source: string): boolean =>
    isTableFrame(source) || (!startsWithText && isNote(source) && !SPREADSHEET_ERROR.test(source));
  // In a block or a mute whose accounts come first, a cell too many cannot have moved them.
  const accountsAt = ['user', 'target'].flatMap((column) => positions.get(column) ?? []);
  const areAccountsFirst =
    kind.onlyHides && !kind.hasOwnWords && accountsAt.every((position) => position < accountsAt.length);
  const misfit = (values: string[], line: number, fault: string): FileRow =>
    areAccountsFirst && Math.min(values.length, header?.length ?? 0) > accountsAt.length
      ? { line, cells: pick(positions, values.slice(0, accountsAt.length)), flaw: fault }
      : // In any other row of the wrong width, only the first cell is surely in its place.
        { line, cells: pick(positions, values.slice(0, 1)), fault };
  const rows: FileRow[] = [];
  const take = (given: string[], line: number): void => {
    const values = restore?.(given) ?? given;
    // Files that were joined end to end repeat the header.
    if (!values.some(Boolean) || header?.every((name, index) => name === values[index])) return;
    if (isNote(values[0] ?? '') && kind.required > 1 && !values.slice(1).some(Boolean)) return;
    const fault = header && widthFault(values, header, lastHiding);
    const row = fault ? misfit(values, line, fault) : read(values, line);
    row.source ??= values;
    rows.push(row);
  };

  // The row so far, while a quoted cell runs over several lines.
  let open: { line: number; text: string } | null = null;
  for await (const { first, lines } of linesOf(text)) {
    for (const [index, source] of lines.entries()) {
      if (first + index <= skippedLines || (!open && isSkipped(source))) continue;
      const row: { line: number; text: string } = open
        ? { line: open.line, text: `${open.text}\n${source}` }
        : { line: first + index, text: source };
      if (open && row.text.length > LONGEST_ROW) throw unclosed(row.line);
      // Only a quote that is not doubled can close the cell.
      if (open && !source.replaceAll('""', '').includes('"')) {
        open = row;
        continue;
      }
      try {
        const values = splitRow(row.text, separator);
        if (separator === '\t' && row.text.includes('\\')) checkNoEscapes(values, row);
        take(values, row.line);
        open = null;
      } catch (error) {
        if (error instanceof UsageError) throw error;
        if ((error as CsvError).code === 'CSV_QUOTE_NOT_CLOSED') open = row;
        // The quote may have swallowed whole rows, so this is not one bad row to skip.
        else if (open) throw unclosed(row.line);
        else
          rows.push({
            line: row.line,
            source: row.text.split(separator),
            fault: 'has text after a closing quote',
          });
      }
    }
    yield rows.splice(0);
  }
  if (open) throw unclosed(open.line);
}
