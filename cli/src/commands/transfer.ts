import { UsageError } from '@fanline/platform';
import { exportAll } from '../transfer/export.ts';
import { filesIn } from '../transfer/folder.ts';
import { importFiles, type ImportOptions } from '../transfer/import.ts';
import { migratedConfig } from './with-stores.ts';

const count = (number: number): string => number.toLocaleString('en');

export async function importCommand(kind: string, path: string, options: ImportOptions): Promise<void> {
  if (kind === 'all' && (options.as ?? options.columns))
    throw new UsageError('--as and --columns are for one file, not for `import all`');
  const files = kind === 'all' ? await filesIn(path) : [{ kind, path }];
  const tallies = await importFiles(await migratedConfig(), files, options);
  if (options.dryRun) console.log('This is a dry run, and nothing is written. An import would end with:');
  for (const [name, tally] of Object.entries(tallies)) {
    const parts = Object.entries(tally).filter(([what, number]) => number > 0 || what === 'imported');
    console.log(`${name}: ${parts.map(([what, number]) => `${count(number)} ${what}`).join(', ')}`);
  }
}

export async function exportCommand(folder: string, { subject }: { subject?: string }): Promise<void> {
  const rows = await exportAll(await migratedConfig(), folder, subject);
  console.log(
    `Wrote ${Object.entries(rows)
      .map(([kind, number]) => `${count(number)} ${kind}`)
      .join(', ')} to ${folder}`,
  );
}
