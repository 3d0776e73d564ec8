import { columnOf, Refusal, RowFault, UsageError } from '@fanline/platform';
import type { BulkConnection, StagedValue, StageOptions, Tally, Transfer } from '@fanline/platform';
import { Ambiguity, quote, toName, type CellOptions } from './cells.ts';
import { copyInto } from './copy.ts';
import { Row, type Cells, type FileRow } from './row.ts';

export interface Staged {
  /** How many rows the file has, good or bad. */
  rows: number;
  /** The columns that any of them has. */
  columns: Set<string>;
  /** The rows that are left out by rule. */
  skipped: Tally;
}

/** Told of a row's line and of what is wrong with it. */
export interface RowReports {
  /** The row is bad. */
  onFault(line: number, fault: string): void;
  /** The row is imported without some optional cells. */
  onFlaw(line: number, flaw: string): void;
}

/** Leaves out the optional cells that are at fault, and gives their faults. */
function dropFaultyCells(kind: Transfer, cells: Cells, stageCells: (cells: Cells) => unknown): string[] {
  const optional = Object.keys(kind.columns).slice(kind.required);
  const required = { ...cells, ...Object.fromEntries(optional.map((column) => [column, null])) };
  stageCells(required);
  return optional.flatMap((column) => {
    try {
      stageCells({ ...required, [column]: cells[column] });
      return [];
    } catch (error) {
      if (error instanceof Ambiguity || !(error instanceof RowFault)) throw error;
      // Under --sync, an empty `until` means no end, which hides the most.
      cells[column] = null;
      return error.message;
    }
  });
}

/** Streams the valid rows into the table `staged` and reports the others. */
export async function stage(
  client: BulkConnection,
  kind: Transfer,
  batches: AsyncIterable<FileRow[]> | Iterable<FileRow[]>,
  options: CellOptions & StageOptions & { as?: string; undirected?: boolean },
  reports: RowReports,
): Promise<Staged> {
  const found: Staged = { rows: 0, columns: new Set(), skipped: {} };
  const [ownerColumn = '', otherColumn = ''] = Object.keys(kind.columns);
  const claim = (cells: Cells, owner: string): void => {
    const given = cells[ownerColumn];
    if (given && toName(ownerColumn, given, options) !== toName('--as', owner, options))
      throw new Ambiguity(`${ownerColumn} is ${quote(given)}, but --as names ${owner}; leave out --as`);
    cells[ownerColumn] = owner;
  };
  const stageBad = ({ cells, fault }: FileRow): StagedValue[] | undefined => {
    try {
      return kind.stageBad?.(cells ? new Row(cells, options) : null, fault === undefined);
    } catch {
      return kind.stageBad?.(null, false);
    }
  };
  const stageCells = (cells: Cells): StagedValue[] => kind.stage(new Row(cells, options), options);
  const stageRow = (row: FileRow): (StagedValue[] | undefined)[] => {
    const { cells = {}, fault, flaw, skipped, isMutual } = row;
    if (skipped) {
      found.skipped[skipped] = (found.skipped[skipped] ?? 0) + 1;
      return [];
    }
    try {
      if (fault !== undefined) throw new RowFault(fault);
      if (options.as !== undefined) claim(cells, options.as);
      for (const column in cells) found.columns.add(column);
      // Losing a block would show more than losing its date.
      if (kind.onlyHides)
        for (const text of [flaw ?? [], dropFaultyCells(kind, cells, stageCells)].flat())
          reports.onFlaw(row.line, text);
      const values = stageCells(cells);
      if (!(isMutual || options.undirected) || cells[ownerColumn] === cells[otherColumn]) return [values];
      const back = { ...cells, [ownerColumn]: cells[otherColumn], [otherColumn]: cells[ownerColumn] };
      return [values, stageCells(back)];
    } catch (error) {
      if (error instanceof Ambiguity) throw new UsageError(`line ${row.line}: ${error.message}`);
      if (error instanceof RowFault) reports.onFault(row.line, error.message);
      // The API's checks name a field as GraphQL does.
      else if (error instanceof Refusal) reports.onFault(row.line, error.message.replace(/^\w+/, columnOf));
      else throw error;
      return [stageBad(row)];
    }
  };
  async function* staged(): AsyncGenerator<StagedValue[][]> {
    for await (const rows of batches) {
      found.rows += rows.length;
      const batch: StagedValue[][] = [];
      for (const row of rows)
        for (const values of stageRow(row)) if (values) batch.push([row.line, ...values]);
      yield batch;
    }
  }
  const columns = Object.entries(kind.staged).map(([name, type]) => `${name} ${type}`);
  await client.query(`CREATE TEMPORARY TABLE staged (line bigint, ${columns.join()})`);
  await copyInto(client, 'staged', staged());
  await client.query('ANALYZE staged');
  return found;
}
