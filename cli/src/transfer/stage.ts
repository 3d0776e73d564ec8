import { pipeline } from 'node:stream/promises';
import { columnOf, Refusal, RowFault, UsageError } from '@fanline/platform';
import type { BulkConnection, StagedValue, Transfer } from '@fanline/platform';
import { from as copyFrom } from 'pg-copy-streams';
import { Ambiguity, quote, toName, type CellOptions } from './cells.ts';
import { Row, type Cells, type FileRow } from './row.ts';

const ESCAPES: Record<string, string> = { '\\': '\\\\', '\t': '\\t', '\n': '\\n', '\r': '\\r' };

function toCopyText(value: StagedValue): string {
  if (value === null) return '\\N';
  const text = Array.isArray(value)
    ? `{${value.map((item) => `"${item.replaceAll(/["\\]/g, '\\$&')}"`).join()}}`
    : String(value);
  return text.replaceAll(/[\\\t\n\r]/g, (character) => ESCAPES[character] ?? '');
}

/** Streams the valid rows into the table `staged` and reports the others. Returns how many rows it read. */
export async function stage(
  client: BulkConnection,
  kind: Transfer,
  batches: AsyncIterable<FileRow[]> | Iterable<FileRow[]>,
  options: CellOptions & { as?: string },
  onFault: (line: number, fault: string) => void,
): Promise<number> {
  const columns = Object.entries(kind.staged).map(([name, type]) => `${name} ${type}`);
  const [ownerColumn = ''] = Object.keys(kind.columns);
  const claim = (cells: Cells, owner: string): void => {
    const given = cells[ownerColumn];
    if (given && toName(ownerColumn, given, options) !== toName('--as', owner, options))
      throw new Ambiguity(`${ownerColumn} is ${quote(given)}, but --as names ${owner}; leave out --as`);
    cells[ownerColumn] = owner;
  };
  let read = 0;
  const toCopyLine = (row: FileRow): string => {
    read++;
    try {
      if (row.fault !== undefined) throw new RowFault(row.fault);
      if (options.as !== undefined) claim(row.cells, options.as);
      return `${row.line}\t${kind
        .stage(new Row(row.cells, options), options.as !== undefined)
        .map(toCopyText)
        .join('\t')}\n`;
    } catch (error) {
      if (error instanceof Ambiguity) throw new UsageError(`line ${row.line}: ${error.message}`);
      if (error instanceof RowFault) onFault(row.line, error.message);
      // The API's checks name a field as GraphQL does.
      else if (error instanceof Refusal) onFault(row.line, error.message.replace(/^\w+/, columnOf));
      else throw error;
      return '';
    }
  };
  async function* copyText(): AsyncGenerator<string> {
    for await (const rows of batches) yield rows.map(toCopyLine).join('');
  }
  await client.query(`CREATE TEMPORARY TABLE staged (line bigint, ${columns.join()})`);
  await pipeline(copyText(), client.query(copyFrom('COPY staged FROM STDIN')));
  await client.query('ANALYZE staged');
  return read;
}
