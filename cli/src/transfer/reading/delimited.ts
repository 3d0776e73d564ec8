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
  const rows: FileRow[] = [];
  const take = (given: string[], line: number): void => {
    const values = restore?.(given) ?? given;
    // Files that were joined end to end repeat the header.
    if (!values.some(Boolean) || header?.every((name, index) => name === values[index])) return;
    if (isNote(values[0] ?? '') && kind.required > 1 && !values.slice(1).some(Boolean)) return;
    const fault = header && widthFault(values, header, lastHiding);
    // In a row of the wrong width, only the first cell is surely in its place.
    const row = fault ? { line, cells: pick(positions, values.slice(0, 1)), fault } : read(values, line);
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
      if (open && !source.includes('"')) {
        open = row;
        continue;
      }
      try {
        take(splitRow(row.text, separator), row.line);
        open = null;
      } catch (error) {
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
