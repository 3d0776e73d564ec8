// Tells a file's form from its start, and gives its rows as cells by column, in batches.
import { UsageError, type Transfer } from '@fanline/platform';
import type { ImportOptions } from '../options.ts';
import type { FileRow } from '../row.ts';
import { findArchive } from './archives.ts';
import { delimitedRows } from './delimited.ts';
import { Columns, REASON_COLUMN } from './header.ts';
import { jsonRows } from './json-rows.ts';
import { valuesOfDocument, valuesOfLines, type JsonValue } from './json-values.ts';
import { findLayout, rejectsLayout } from './layout.ts';
import { isFilled } from './lines.ts';
import { matrixLayout } from './matrix-market.ts';
import { fromStream } from './stream-follows.ts';
import { peek, without } from './text.ts';
import { laterParts } from './twitter-parts.ts';

const SAMPLE_LENGTH = 64 * 1024;
const SAMPLE_ROWS = 100_000;

export interface Records {
  batches: AsyncIterable<FileRow[]> | Iterable<FileRow[]>;
  /** Its rows are numbered as the items of a JSON document, and not by line. */
  hasItems?: boolean;
  /** For a delimited file, the name of each column as far as it is known. */
  header?: (string | undefined)[];
  isHeaderless?: boolean;
  /** The columns that its header names, which count even if it has no rows. */
  columns?: string[];
  /** How many rows the file says that it has. */
  rows?: number;
  /** Under --as, it is the second account of each row that owns the file. */
  isIncoming?: boolean;
  /** Stops the import if the rows that were read had an unknown column. */
  refuseUnknown?: () => void;
}

const UNREADABLE: [start: RegExp, advice: string][] = [
  [/^[^\n]*\0/, 'holds zero bytes, so it is not UTF-8 text; if it is UTF-16, pass --encoding utf-16le'],
  [
    /^(<\?xml|<gexf|<graphml|nodedef>)/i,
    "is XML or a graph in GDF; in Gephi, export the data laboratory's table of edges as CSV",
  ],
  [/^<(!doctype )?html/i, 'is a web page; ask the service for the archive as JSON'],
];

/** One whole object to a line. A first line that is damaged does not hide that. */
const isJsonLines = (filled: string[]): boolean =>
  filled.slice(0, 3).some((line, index) => (index === 0 ? /^\s*\{.*\}\s*$/s : /^\{.*\}\s*$/s).test(line));

async function* joined(...texts: (AsyncIterable<string> | string[])[]): AsyncGenerator<string> {
  for (const text of texts) yield* text;
}

/** Any row may bring a new column. A refusal waits for the first rows, so that it can name them all. */
async function* thenRefuseUnknown(batches: Records['batches'], columns: Columns): AsyncGenerator<FileRow[]> {
  if (!columns.unread.isOfContent) return yield* batches;
  let count = 0;
  for await (const rows of batches) {
    if ((count += rows.length) > SAMPLE_ROWS) columns.unread.refuseUnknown();
    yield rows;
  }
  columns.unread.refuseUnknown();
}

export async function openRecords(
  source: AsyncIterable<string>,
  file: { path: string; kind: Transfer; isExport: boolean },
  options: ImportOptions,
  onNote: (note: string) => void,
): Promise<Records> {
  const { kind, isExport } = file;
  const columns = new Columns(kind, options, onNote);
  const refuseUnknown = (): void => columns.unread.refuseUnknown();
  const [head, text] = await peek(source, (chunks) => chunks.join('').length >= SAMPLE_LENGTH);
  const sample = head.join('');
  const lines = sample.split('\n').slice(0, sample.length < SAMPLE_LENGTH ? undefined : -1);
  const filled = lines.filter(isFilled);
  const first = (filled[0] ?? sample).trimStart();
  const advice = UNREADABLE.find(([start]) => start.test(first))?.[1];
  if (advice) throw new UsageError(`line 1: ${advice}`);

  const isRejects = new RegExp(`^\\{?"?${REASON_COLUMN}\\b`).test(first);
  if (isRejects && options.sync)
    throw new UsageError('holds only the rows that an import rejected, so --sync would end all others');
  const archive =
    isExport || isRejects ? null : findArchive(sample, file.path, { ...options, kind: kind.name });
  const isArray = /^\[\s*([{["\]]|$)/.test(first);
  const rows = isRejects ? undefined : options.rows;

  if (archive || isArray || first.startsWith('{')) {
    const convert =
      archive?.convert ?? (kind.name === 'follows' && !columns.areNamed ? fromStream : undefined);
    const rowsOf = (values: AsyncIterable<JsonValue[]>): Records['batches'] =>
      thenRefuseUnknown(jsonRows(values, columns, { convert, isExport, isRejects }), columns);
    if (isExport || isRejects || (!archive && !isArray && rows === undefined && isJsonLines(filled)))
      return { batches: rowsOf(valuesOfLines(text)), refuseUnknown };
    const later = archive?.firstPartOf
      ? await laterParts(file.path, archive.firstPartOf, options, onNote)
      : [];
    const ownPath = archive?.key ? [archive.key] : first.startsWith('{') ? undefined : [];
    const values = valuesOfDocument(joined(without(archive?.prefixLength ?? 0, text), later), {
      path: rows?.split('.').filter(Boolean) ?? ownPath,
      isChosen: rows !== undefined,
    });
    return { batches: rowsOf(values), hasItems: true, isIncoming: archive?.isIncoming, refuseUnknown };
  }

  if (rows !== undefined) throw new UsageError('is not JSON, so leave out --rows');
  const layout = isRejects
    ? rejectsLayout(lines, columns)
    : (matrixLayout(lines, columns) ?? findLayout(lines, columns, options.header !== false));
  const header: (string | undefined)[] = [];
  for (const [column, position] of layout.positions) header[position] = column;
  return {
    batches: thenRefuseUnknown(delimitedRows(text, layout, kind), columns),
    header: layout.sourceHeader ?? layout.header ?? header,
    isHeaderless: !layout.header && !layout.sourceHeader,
    columns: layout.header ? [...layout.positions.keys()] : [],
    rows: layout.rows,
    refuseUnknown,
  };
}
