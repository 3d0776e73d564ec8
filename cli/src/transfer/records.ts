// A file's rows as cells by column, in batches, each with its line.
import { UsageError } from '@fanline/platform';
import { parse, type CsvError } from 'csv-parse/sync';
import { Columns, type HeaderOptions, type Positions } from './header.ts';
import type { Kind } from './kinds.ts';
import { csvOptions, findLayout, isComment, type Layout } from './layout.ts';
import type { Cells } from './row.ts';
import { peek } from './text.ts';

const SAMPLE_LENGTH = 64 * 1024;
const LONGEST_ROW = 100_000;
const FREE_TEXT = ['text', 'bio', 'display_name'];

export type FileRow = { line: number; cells: Cells; fault?: undefined } | { line: number; fault: string };

function pick(positions: Positions, values: unknown[]): Cells {
  const cells: Cells = {};
  for (const [column, position] of positions) cells[column] = values[position];
  return cells;
}

async function* linesOf(text: AsyncIterable<string>): AsyncGenerator<{ first: number; lines: string[] }> {
  let [first, rest] = [1, ''];
  for await (const chunk of text) {
    const lines = (rest + chunk).split('\n');
    rest = lines.pop() ?? '';
    yield { first, lines };
    first += lines.length;
    if (rest.length > LONGEST_ROW)
      throw new UsageError(`line ${first}: a row may have at most ${LONGEST_ROW} characters`);
  }
  yield { first, lines: [rest] };
}

async function* jsonRows(text: AsyncIterable<string>, columns: Columns): AsyncGenerator<FileRow[]> {
  let known: { keys: string; positions: Positions } | undefined;
  const toRow = (source: string, line: number): FileRow => {
    let object: unknown;
    try {
      object = JSON.parse(source);
    } catch {
      return { line, fault: 'is not valid JSON; each line must hold one whole object' };
    }
    if (typeof object !== 'object' || object === null || Array.isArray(object))
      return { line, fault: 'is not a JSON object' };
    const keys = Object.keys(object);
    try {
      if (known?.keys !== keys.join()) known = { keys: keys.join(), positions: columns.match(keys) };
    } catch (error) {
      throw new UsageError(`line ${line}: ${(error as Error).message}`);
    }
    const [missing] = columns.required.filter((column) => !known?.positions.has(column) && column !== 'text');
    if (missing)
      return { line, fault: `has no ${missing}; if it has another name, pass --columns ${missing}=KEY` };
    return { line, cells: pick(known.positions, Object.values(object)) };
  };
  for await (const { first, lines } of linesOf(text)) {
    yield lines.flatMap((source, index) =>
      source.trim() === '' || isComment(source) ? [] : [toRow(source, first + index)],
    );
  }
}

async function* delimitedRows(
  text: AsyncIterable<string>,
  layout: Layout,
  kind: Kind,
): AsyncGenerator<FileRow[]> {
  const { separator, skippedLines, header, positions } = layout;
  // A post may start with #, so where free text comes first, only a line too short to be a row is a comment.
  const startsWithText = FREE_TEXT.some((column) => positions.get(column) === 0);
  const rows: FileRow[] = [];
  const take = (record: string[], line: number): void => {
    const values = separator === ' ' ? record.filter(Boolean) : record;
    if (values.every((value) => value === '') || values.every((value, index) => value === header?.[index]))
      return;
    if (isComment(values[0] ?? '') && (!startsWithText || values.length < kind.required)) return;
    const isTooWide = !kind.isPair && header !== null && values.slice(header.length).some(Boolean);
    rows.push(
      isTooWide
        ? { line, fault: 'has more cells than the header; put text that holds the separator in quotes' }
        : { line, cells: pick(positions, values) },
    );
  };

  // Lines with no quote are split directly, at a tenth of the parser's cost; it gets the others.
  let quoted: { line: number; text: string } | null = null;
  for await (const { first, lines } of linesOf(text)) {
    for (const [index, source] of lines.entries()) {
      const line = first + index;
      if (line <= skippedLines || (!quoted && !startsWithText && isComment(source))) continue;
      if (!quoted && !source.includes('"')) {
        take(
          separator === ' ' ? source.split(/[ \t]+/) : source.split(separator).map((value) => value.trim()),
          line,
        );
        continue;
      }
      const open: { line: number; text: string } = quoted
        ? { line: quoted.line, text: `${quoted.text}\n${source}` }
        : { line, text: source };
      quoted = open;
      if (open.text.length > LONGEST_ROW) throw unclosed(open.line);
      if (!source.includes('"')) continue;
      try {
        take(parse(open.text, csvOptions(separator))[0] ?? [], open.line);
      } catch (error) {
        if ((error as CsvError).code === 'CSV_QUOTE_NOT_CLOSED') continue;
        rows.push({ line: open.line, fault: 'has text after a closing quote' });
      }
      quoted = null;
    }
    yield rows.splice(0);
  }
  if (quoted) throw unclosed(quoted.line);
}

const unclosed = (line: number): UsageError =>
  new UsageError(`line ${line}: a quote opens here and is never closed`);

export async function* readRecords(
  source: AsyncIterable<string>,
  kind: Kind,
  options: HeaderOptions,
): AsyncGenerator<FileRow[]> {
  const columns = new Columns(kind, options);
  const [head, text] = await peek(source, (chunks) => chunks.join('').length >= SAMPLE_LENGTH);
  const sample = head.join('');
  const lines = sample.split('\n').slice(0, sample.length < SAMPLE_LENGTH ? undefined : -1);
  const first = (lines.find((line) => line.trim() !== '' && !isComment(line)) ?? sample).trimStart();
  if (first.includes('\0'))
    throw new UsageError(
      'line 1: holds zero bytes, so it is not UTF-8 text; if it is UTF-16, pass --encoding utf-16le',
    );
  if (/^\[\s*([{[]|$)/.test(first))
    throw new UsageError('is a JSON array; write one object to a line, as `jq -c ".[]"` does');
  yield* first.startsWith('{')
    ? jsonRows(text, columns)
    : delimitedRows(text, findLayout(lines, columns, options.header !== false), kind);
}
