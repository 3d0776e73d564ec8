import { columnOf, Refusal, RowFault, UsageError } from '@fanline/platform';
import type { BulkConnection, StagedValue, StageOptions, Transfer } from '@fanline/platform';
import { Ambiguity, quote, toName, type CellOptions } from './cells.ts';
import { copyInto } from './copy.ts';
import { Row, type Cells, type FileRow } from './row.ts';

/** Streams the valid rows into the table `staged` and reports the others. Returns how many rows it read. */
export async function stage(
  client: BulkConnection,
  kind: Transfer,
  batches: AsyncIterable<FileRow[]> | Iterable<FileRow[]>,
  options: CellOptions & StageOptions & { as?: string },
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
  const stageBad = ({ cells, fault }: FileRow): StagedValue[] | undefined => {
    // No other file can name the owner of a whole row that has no name.
    if (fault === undefined && (cells[ownerColumn] ?? '') === '') return undefined;
    try {
      return kind.stageBad?.(cells ? new Row(cells, options).name(ownerColumn) : null);
    } catch {
      return kind.stageBad?.(null);
    }
  };
  const stageRow = (row: FileRow): StagedValue[] | undefined => {
    try {
      if (row.fault !== undefined) throw new RowFault(row.fault);
      if (options.as !== undefined) claim(row.cells, options.as);
      return kind.stage(new Row(row.cells, options), options);
    } catch (error) {
      if (error instanceof Ambiguity) throw new UsageError(`line ${row.line}: ${error.message}`);
      if (error instanceof RowFault) onFault(row.line, error.message);
      // The API's checks name a field as GraphQL does.
      else if (error instanceof Refusal) onFault(row.line, error.message.replace(/^\w+/, columnOf));
      else throw error;
      return stageBad(row);
    }
  };
  let read = 0;
  async function* staged(): AsyncGenerator<StagedValue[][]> {
    for await (const rows of batches) {
      read += rows.length;
      yield rows.flatMap((row) => {
        const values = stageRow(row);
        return values ? [[row.line, ...values]] : [];
      });
    }
  }
  await client.query(`CREATE TEMPORARY TABLE staged (line bigint, ${columns.join()})`);
  await copyInto(client, 'staged', staged());
  await client.query('ANALYZE staged');
  return read;
}
