// Takes one kind's rows through an import: stage, check, store, and report what was bad.
import { join } from 'node:path';
import { UsageError, type Tally } from '@fanline/platform';
import { fitAdvice } from './advice.ts';
import { Faults } from './faults.ts';
import { FileSession } from './file-session.ts';
import type { Input } from './input.ts';
import { counted } from './plurals.ts';
import { ORPHANS_SKIPPED } from './reading/mastodon.ts';
import { writeRejects } from './rejects.ts';
import type { Run } from './session.ts';
import { stage } from './stage.ts';

export const BAD_ROWS = 'bad rows skipped';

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
  const { kind, options, exportedRows } = input;
  const records = await input.open();
  if (records.hasItems) faults.unit = 'item';
  const session = new FileSession(run, input, records, faults);
  const { rows, skipped } = await stage(session);
  const expected = exportedRows ?? records.rows ?? rows;
  if (rows !== expected)
    throw new UsageError(
      `has ${counted(rows, 'rows')}, but ${session.isExport ? 'the export wrote' : 'its size line says'} ${expected}`,
    );
  if (skipped[ORPHANS_SKIPPED])
    input.say('to keep replies to missing posts as posts of their own, pass --keep-orphans');
  // A dry run goes on, so that it also counts the rows that only the stored data shows to be bad.
  if (!options.dryRun) faults.stopUnlessSkipped();

  const { imported = 0, updated = 0, ...others } = await kind.load(session);
  faults.stopUnlessSkipped();
  await session.dropTables();
  await saveRejects(input, faults);
  return {
    imported,
    updated,
    ...session.tally,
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
