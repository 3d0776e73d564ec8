// A file's rows as cells by column, in batches, each with its line.
import { UsageError, type Transfer } from '@fanline/platform';
import { delimitedRows } from './delimited.ts';
import { Columns, type HeaderOptions } from './header.ts';
import { jsonRows } from './json-lines.ts';
import { findLayout } from './layout.ts';
import { isFilled } from './lines.ts';
import type { FileRow } from './row.ts';
import { peek } from './text.ts';

const SAMPLE_LENGTH = 64 * 1024;

export async function* readRecords(
  source: AsyncIterable<string>,
  kind: Transfer,
  options: HeaderOptions,
  onNote: (note: string) => void,
): AsyncGenerator<FileRow[]> {
  const columns = new Columns(kind, options, onNote);
  const [head, text] = await peek(source, (chunks) => chunks.join('').length >= SAMPLE_LENGTH);
  const sample = head.join('');
  const lines = sample.split('\n').slice(0, sample.length < SAMPLE_LENGTH ? undefined : -1);
  const first = (lines.find(isFilled) ?? sample).trimStart();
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
