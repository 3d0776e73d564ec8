import type { Tally } from '@fanline/platform';
import { exportAll } from '../transfer/export.ts';
import { filesIn } from '../transfer/folder.ts';
import { importFiles } from '../transfer/import.ts';
import { BAD_ROWS } from '../transfer/load.ts';
import type { ImportOptions } from '../transfer/options.ts';
import { counted } from '../transfer/plurals.ts';
import { migratedConfig } from './with-stores.ts';

/** Rows that are skipped by rule, such as repeats, are no difference, since no import would ever store them. */
const hasDifference = (tally: Tally): boolean =>
  Object.entries(tally).some(
    ([what, number]) => number > 0 && (what === BAD_ROWS || !what.endsWith(' skipped')),
  );

export async function importCommand(kind: string, path: string, options: ImportOptions): Promise<void> {
  const isFolder = kind === 'all';
  const files = isFolder ? await filesIn(path) : [{ kind, path }];
  const tallies = await importFiles(await migratedConfig(), files, { ...options, isFolder });
  if (options.dryRun) console.log('This is a dry run, and nothing is written. An import would end with:');
  for (const [name, tally] of Object.entries(tallies)) {
    const parts = Object.entries(tally).filter(([what, number]) => number > 0 || what === 'imported');
    const label = (what: string): string => (options.sync && what === 'repeats skipped' ? 'unchanged' : what);
    console.log(`${name}: ${parts.map(([what, number]) => counted(number, label(what))).join(', ')}`);
  }
  if (options.sync && !Object.values(tallies).some(hasDifference)) console.log('No difference.');
}

export async function exportCommand(folder: string, { subject }: { subject?: string }): Promise<void> {
  const rows = await exportAll(await migratedConfig(), folder, subject);
  console.log(
    `Wrote ${Object.entries(rows)
      .map(([kind, number]) => counted(number, kind))
      .join(', ')} to ${folder}`,
  );
}
