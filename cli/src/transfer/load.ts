// Takes one kind's rows through an import: stage, check, store, and report what was bad.
import { join } from 'node:path';
import { UsageError, type Tally } from '@fanline/platform';
import { Difference } from './difference.ts';
import type { Input } from './input.ts';
import { writeRejects } from './rejects.ts';
import { Session, type Run } from './session.ts';
import { stage } from './stage.ts';

const MOST_SHOWN = 20;

export const BAD_ROWS = 'bad rows skipped';

/** Counts and prints the bad rows of one file, and for --rejects keeps their reasons. */
class Faults {
  count = 0;
  /** The rows of a JSON document are its items, which may all be on one line. */
  unit = 'line';
  readonly reasons = new Map<number, string>();

  constructor(private readonly input: Input) {}

  inUnit(text: string): string {
    return text.replace(/^line(?= \d)/, this.unit);
  }

  add(line: number, fault: string): void {
    const { skipInvalid, rejects } = this.input.options;
    const text = `${this.unit} ${line}: ${this.inUnit(fault)}`;
    if (rejects) this.reasons.set(line, text);
    // What is skipped is named in full, here or in the file of rejected rows, so that nothing is lost unseen.
    if (++this.count <= MOST_SHOWN || (skipInvalid && !rejects)) this.input.say(text);
  }

  stopUnlessSkipped(): void {
    const { count, input } = this;
    if (count > 0 && !input.options.skipInvalid && !input.options.rejects)
      throw new UsageError(
        `${count} bad ${count === 1 ? 'row' : 'rows'}; mend them, or pass --rejects FILE or --skip-invalid`,
      );
  }
}

async function saveRejects(input: Input, { reasons }: Faults): Promise<void> {
  const { rejects, isFolder } = input.options;
  if (rejects === undefined || (isFolder && reasons.size === 0)) return;
  // With no bad row the file is left empty, so that an earlier run's rows are not taken for this one's.
  const records = reasons.size === 0 ? { batches: [] } : await input.reopen();
  const path = isFolder ? join(rejects, `${input.kind.name}.${records.header ? 'csv' : 'jsonl'}`) : rejects;
  await writeRejects(path, records, reasons);
  if (reasons.size > 0) input.say(`its bad rows are in ${path}`);
}

async function loadRows(run: Run, input: Input, faults: Faults): Promise<Tally> {
  const { client, config } = run;
  const { kind, options, exportedRows } = input;
  const onFault = (line: number, fault: string): void => faults.add(line, fault);
  const records = await input.open();
  if (records.hasItems) faults.unit = 'item';
  const [as, isExport] = [records.isIncoming ? undefined : options.as, exportedRows !== undefined];
  const flags = { ...options, config, as, isOwnList: as !== undefined, isExport };
  const { rows, columns } = await stage(client, kind, records.batches, flags, onFault);
  const expected = exportedRows ?? records.rows ?? rows;
  if (rows !== expected)
    throw new UsageError(
      `has ${rows} rows, but ${isExport ? 'the export wrote' : 'its size line says'} ${expected}`,
    );
  faults.stopUnlessSkipped();

  const difference = new Difference(client, kind.name, options);
  const session = new Session(run, (note) => input.say(note), {
    isExport,
    columns: new Set([...columns, ...(records.columns ?? [])]),
    difference,
    onFault,
    hasBadRows: () => faults.count > 0,
  });
  const { imported = 0, updated = 0, ...others } = await kind.load(session);
  faults.stopUnlessSkipped();
  await session.dropTables();
  await saveRejects(input, faults);
  return { imported, updated, ...difference.tally, ...others, [BAD_ROWS]: faults.count };
}

export async function loadInput(run: Run, input: Input): Promise<Tally> {
  const faults = new Faults(input);
  try {
    return await loadRows(run, input, faults);
  } catch (error) {
    throw error instanceof UsageError
      ? new UsageError(`${input.path}: ${faults.inUnit(error.message)}. Nothing was written.`)
      : error;
  } finally {
    await input.close();
  }
}
