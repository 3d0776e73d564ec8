// Writes the bad rows of a file again, each with its reason, in a form that the importer reads.
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { REASON_COLUMN, unnamedColumn } from './reading/header.ts';
import type { Records } from './reading/records.ts';
import type { FileRow } from './row.ts';
import { toCsv } from './spreadsheet.ts';

/** A line of JSON Lines keeps its own text, even if that is not valid. */
function toJsonLine(source: FileRow['source'], reason: string): string {
  const text = typeof source === 'string' ? source : JSON.stringify(source);
  const rest = text.replace(new RegExp(`^\\s*\\{\\s*("${REASON_COLUMN}":"(\\\\.|[^"\\\\])*",?)?`), '');
  return `{"${REASON_COLUMN}":${JSON.stringify(reason)}${rest.startsWith('}') ? '' : ','}${rest}\n`;
}

/** `records` is the file read once more, and `reasons` is by line. */
export function writeRejects(path: string, records: Records, reasons: Map<number, string>): Promise<void> {
  async function* text(): AsyncGenerator<string> {
    let isFirst = true;
    for await (const rows of records.batches)
      for (const { line, source } of rows) {
        const reason = reasons.get(line);
        if (reason === undefined) continue;
        if (!Array.isArray(source)) {
          yield toJsonLine(source, reason);
          continue;
        }
        const { header = [], isHeaderless } = records;
        const length = isHeaderless ? Math.max(header.length, source.length) : header.length;
        const names = Array.from({ length }, (_, index) => header[index] ?? unnamedColumn(index));
        // The byte order mark tells a spreadsheet that the file is UTF-8.
        if (isFirst) yield `\uFEFF${toCsv([[REASON_COLUMN, ...names]])}`;
        isFirst = false;
        yield toCsv([[reason, ...source]]);
      }
  }
  return pipeline(text(), createWriteStream(path, { mode: 0o600 }));
}
