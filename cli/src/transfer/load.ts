// Takes one kind's rows through an import: stage, check, store, and report what was bad.
import { join } from 'node:path';
import { UsageError, type Tally } from '@fanline/platform';
import { fitAdvice } from './advice.ts';
import { Difference } from './difference.ts';
import type { Input } from './input.ts';
import { counted } from './plurals.ts';
import { ORPHANS_SKIPPED } from './reading/mastodon.ts';
import { writeRejects } from './rejects.ts';
import { Session, type Run } from './session.ts';
import { stage, type RowReports } from './stage.ts';

const MOST_SHOWN = 20;

export const BAD_ROWS = 'bad rows skipped';

/** Counts and prints the bad rows of one file, and for --rejects keeps their reasons. */
class Faults implements RowReports {
  count = 0;
  flaws = 0;
  /** The rows of a JSON document are its items, which may all be on one line. */
  unit = 'line';
  readonly reasons = new Map<number, string>();

  constructor(private readonly input: Input) {}

  inUnit(text: string): string {
    return text.replace(/^line(?= \d)/, this.unit);
  }

  onFault(line: number, fault: string): void {
    const { skipInvalid, rejects } = this.input.options;
    const text = `${this.unit} ${line}: ${this.inUnit(fault)}`;
    if (rejects) this.reasons.set(line, text);
    // What is skipped is named in full, here or in the file of rejected rows, so that nothing is lost unseen.
    if (++this.count <= MOST_SHOWN || (skipInvalid && !rejects)) this.input.say(text);
  }

  onFlaw(line: number, flaw: string): void {
    if (++this.flaws <= MOST_SHOWN)
      this.input.say(`${this.unit} ${line}: ${flaw} (the row is imported without it)`);
  }

  stopUnlessSkipped(): void {
    const { kind, options } = this.input;
    if (this.count === 0 || options.rejects || (options.skipInvalid && !kind.isNeverSkipped)) return;
    const them = this.count === 1 ? 'it' : 'them';
    const advice = kind.isNeverSkipped
      ? `to set ${them} aside, since ${kind.name} are never just skipped`
      : 'or --skip-invalid';
    throw new UsageError(
      `${counted(this.count, 'bad rows')}; mend ${them}, or pass --rejects FILE ${advice}`,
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
  const records = await input.open();
  if (records.hasItems) faults.unit = 'item';
  const [as, isExport] = [records.isIncoming ? undefined : options.as, exportedRows !== undefined];
  const flags = { ...options, config, as, isOwnList: as !== undefined, isExport };
  const { rows, columns, skipped } = await stage(client, kind, records.batches, flags, faults);
  const expected = exportedRows ?? records.rows ?? rows;
  if (rows !== expected)
    throw new UsageError(
      `has ${counted(rows, 'rows')}, but ${isExport ? 'the export wrote' : 'its size line says'} ${expected}`,
    );
  if (skipped[ORPHANS_SKIPPED])
    input.say('to keep replies to missing posts as posts of their own, pass --keep-orphans');
  // A dry run goes on, so that it also counts the rows that only the stored data shows to be bad.
  if (!options.dryRun) faults.stopUnlessSkipped();

  const difference = new Difference(client, kind.name, options);
  const session = new Session(run, (note) => input.say(note), {
    isExport,
    columns: new Set([...columns, ...(records.columns ?? [])]),
    difference,
    refuseUnknown: records.refuseUnknown,
    onFault: (line, fault) => faults.onFault(line, fault),
    hasBadRows: () => faults.count > 0,
  });
  const { imported = 0, updated = 0, ...others } = await kind.load(session);
  faults.stopUnlessSkipped();
  await session.dropTables();
  await saveRejects(input, faults);
  return {
    imported,
    updated,
    ...difference.tally,
    ...others,
    ...skipped,
    'bad cells skipped': faults.flaws,
    [BAD_ROWS]: faults.count,
  };
}

export async function loadInput(run: Run, input: Input): Promise<Tally> {
  const faults = new Faults(input);
  try {
    return await loadRows(run, input, faults);
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    const message = fitAdvice(faults.inUnit(error.message), input);
    throw new UsageError(
      `${input.path}: ${message}${message.includes('\n') ? '\n' : '. '}Nothing was written.`,
    );
  } finally {
    await input.close();
  }
}
