import { basename } from 'node:path';
import { columnOf, Refusal, RowFault, UsageError } from '@fanline/platform';
import type { StagedValue, Tally, Transfer } from '@fanline/platform';
import { Ambiguity, quote, toName } from './cells.ts';
import { copyInto } from './copy.ts';
import type { FileSession } from './file-session.ts';
import { Row, type Cells, type FileRow } from './row.ts';

interface Staged {
  /** How many rows the file has, good or bad. */
  rows: number;
  /** The rows that are left out by rule. */
  skipped: Tally;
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
export async function stage(session: FileSession): Promise<Staged> {
  const { config, isExport, isOwnList, input, records, faults } = session;
  const { kind } = input;
  const as = isOwnList ? input.options.as : undefined;
  const options = { config, isExport, fileName: basename(input.path), isOwnList, ...input.options };
  const found: Staged = { rows: 0, skipped: {} };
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
      if (as !== undefined) claim(cells, as);
      for (const column in cells) session.columns.add(column);
      // Losing a block would show more than losing its date.
      if (kind.onlyHides || kind.rowOnlyHides?.(new Row(cells, options)))
        for (const text of [flaw ?? [], dropFaultyCells(kind, cells, stageCells)].flat())
          faults.onFlaw(row.line, text);
      const values = stageCells(cells);
      if (!(isMutual || options.undirected) || cells[ownerColumn] === cells[otherColumn]) return [values];
      const back = { ...cells, [ownerColumn]: cells[otherColumn], [otherColumn]: cells[ownerColumn] };
      return [values, stageCells(back)];
    } catch (error) {
      if (error instanceof Ambiguity) throw new UsageError(`line ${row.line}: ${error.message}`);
      if (error instanceof RowFault) faults.onFault(row.line, error.message);
      // The API's checks name a field as GraphQL does.
      else if (error instanceof Refusal) faults.onFault(row.line, error.message.replace(/^\w+/, columnOf));
      else throw error;
      return [stageBad(row)];
    }
  };
  async function* staged(): AsyncGenerator<StagedValue[][]> {
    for await (const rows of records.batches) {
      found.rows += rows.length;
      const batch: StagedValue[][] = [];
      for (const row of rows)
        for (const values of stageRow(row)) if (values) batch.push([row.line, ...values]);
      yield batch;
    }
  }
  const columns = Object.entries(kind.staged).map(([name, type]) => `${name} ${type}`);
  await session.create('staged', `(line bigint, ${columns.join()})`);
  await copyInto(session.client, 'staged', staged());
  await session.run('ANALYZE staged');
  return found;
}
