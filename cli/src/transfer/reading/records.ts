// Tells a file's form from its start, and gives its rows as cells by column, in batches.
import { UsageError, type Transfer } from '@fanline/platform';
import type { FileRow } from '../row.ts';
import { findArchive } from './archives.ts';
import { delimitedRows } from './delimited.ts';
import { Columns, REASON_COLUMN, type HeaderOptions } from './header.ts';
import { jsonRows } from './json-rows.ts';
import { valuesOfDocument, valuesOfLines } from './json-values.ts';
import { findLayout, rejectsLayout } from './layout.ts';
import { isFilled } from './lines.ts';
import { matrixLayout } from './matrix-market.ts';
import { fromStream } from './stream-follows.ts';
import { peek } from './text.ts';

const SAMPLE_LENGTH = 64 * 1024;

export interface ReadOptions extends HeaderOptions {
  /** The dotted path to the rows of a JSON document. */
  rows?: string;
  sync?: boolean;
}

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

async function* without(length: number, text: AsyncIterable<string>): AsyncGenerator<string> {
  let left = length;
  for await (const chunk of text) {
    yield chunk.slice(left);
    left = Math.max(0, left - chunk.length);
  }
}

export async function openRecords(
  source: AsyncIterable<string>,
  file: { path: string; kind: Transfer; isExport: boolean },
  options: ReadOptions,
  onNote: (note: string) => void,
): Promise<Records> {
  const { kind, isExport } = file;
  const columns = new Columns(kind, options, onNote);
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
  const isPlain = isExport || isRejects || columns.areNamed;
  const archive = isPlain ? null : findArchive(sample, file.path, { ...options, kind: kind.name });
  const isArray = /^\[\s*([{["\]]|$)/.test(first);
  const rows = isRejects ? undefined : options.rows;

  if (archive || isArray || first.startsWith('{')) {
    const convert =
      archive?.convert ?? (kind.name === 'follows' && !columns.areNamed ? fromStream : undefined);
    if (isExport || isRejects || (!archive && !isArray && rows === undefined && isJsonLines(filled)))
      return { batches: jsonRows(valuesOfLines(text), columns, { convert, isExport, isRejects }) };
    const ownPath = archive?.key ? [archive.key] : first.startsWith('{') ? undefined : [];
    const values = valuesOfDocument(without(archive?.prefixLength ?? 0, text), {
      path: rows?.split('.').filter(Boolean) ?? ownPath,
      isChosen: rows !== undefined,
    });
    const batches = jsonRows(values, columns, { convert, isExport, isRejects });
    return { batches, hasItems: true, isIncoming: archive?.isIncoming };
  }

  if (rows !== undefined) throw new UsageError('is not JSON, so leave out --rows');
  const layout = isRejects
    ? rejectsLayout(lines, columns)
    : (matrixLayout(lines, columns) ?? findLayout(lines, columns, options.header !== false));
  const header: (string | undefined)[] = [];
  for (const [column, position] of layout.positions) header[position] = column;
  return {
    batches: delimitedRows(text, layout, kind),
    header: layout.sourceHeader ?? layout.header ?? header,
    isHeaderless: !layout.header && !layout.sourceHeader,
    columns: layout.header ? [...layout.positions.keys()] : [],
    rows: layout.rows,
  };
}
