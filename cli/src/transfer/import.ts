import { access, constants, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import {
  IMPORT_LOCK,
  isSharded,
  JOURNAL_EVERYTHING_SQL,
  messageOf,
  UsageError,
  withConnection,
} from '@fanline/platform';
import type { Config, Tally, Transfer } from '@fanline/platform';
import { FEATURES, TABLES, TRANSFERS } from '../features.ts';
import { makeEmptyFolder, type ImportFile } from './folder.ts';
import { withIdLease } from './id-lease.ts';
import { CREATE_ID_MAP, writeIdMap } from './id-map.ts';
import { fileInput, generatedInput, type Input, type Rows } from './input.ts';
import { loadInput } from './load.ts';
import { checkOptions, optionsFor, type ImportOptions } from './options.ts';
import { importFault, Session, type Run } from './session.ts';

const LARGE_TABLES = Object.entries(TABLES).flatMap(([name, table]) => (isSharded(table) ? name : []));

/** Fewer new rows than this are left to Postgres's own upkeep of its statistics, as live writes are. */
const WORTH_ANALYSING = 1000;

function transferNamed(kind: string): Transfer {
  const transfer = TRANSFERS.find(({ name }) => name === kind);
  if (!transfer) throw new UsageError(`There is no kind of file named ${kind}`);
  return transfer;
}

/** One transaction, so that a killed or refused import leaves nothing behind. */
async function runImport(run: Run, inputs: Input[]): Promise<Record<string, Tally>> {
  const { client, options } = run;
  await client.query(`SET work_mem = '128MB'; SET temp_buffers = '128MB'`);
  // The check ends the transaction of a killed import at once, not when its statement does. Windows has no such check.
  await client.query(`DO $$ BEGIN SET client_connection_check_interval = 1000;
    EXCEPTION WHEN invalid_parameter_value THEN NULL; END $$`);
  await client.query(`BEGIN; SELECT pg_advisory_xact_lock(${IMPORT_LOCK}); ${CREATE_ID_MAP}`);
  const whole = new Session(run);
  for (const feature of FEATURES) await feature.beforeImportStarts?.(whole, options);
  const tallies: Record<string, Tally> = {};
  for (const input of inputs) tallies[input.kind.name] = await loadInput(run, input);
  if (options.dryRun) return tallies;
  for (const feature of FEATURES.toReversed()) await feature.beforeImportCommits?.(whole);
  await client.query(`${JOURNAL_EVERYTHING_SQL}; COMMIT`);
  if (options.idMap) await writeIdMap(whole, options.idMap);
  if (Object.values(tallies).some(({ imported = 0 }) => imported >= WORTH_ANALYSING))
    await client.query(`ANALYZE ${LARGE_TABLES.join()}`);
  return tallies;
}

const importInputs = (
  config: Config,
  inputs: Input[],
  options: ImportOptions,
): Promise<Record<string, Tally>> =>
  withConnection(config, async (client) => {
    const fault = await importFault(client);
    if (fault) throw new UsageError(fault);
    return withIdLease(client, (lease) => runImport({ client, config, options, lease }, inputs));
  });

/** So that a long import does not fail at its end for want of a place to write. */
async function prepareOutputs({ idMap, rejects, isFolder }: ImportOptions): Promise<void> {
  if (rejects && isFolder) await makeEmptyFolder(rejects, '--rejects needs');
  for (const path of isFolder ? [idMap] : [idMap, rejects]) {
    if (!path) continue;
    const found = await stat(path).catch(() => null);
    if (found?.isDirectory()) throw new UsageError(`${path} is a folder; name a file`);
    await access(found ? path : dirname(path), constants.W_OK).catch((error: unknown) => {
      throw new UsageError(`${path} cannot be written: ${messageOf(error)}`);
    });
  }
}

export async function importFiles(
  config: Config,
  files: ImportFile[],
  options: ImportOptions = {},
): Promise<Record<string, Tally>> {
  const typed = files.map(({ kind, path, rows }) => ({
    kind: transferNamed(kind),
    path,
    exportedRows: rows,
  }));
  checkOptions(typed, options);
  await prepareOutputs(options);
  const inputs = typed.map((file) => fileInput({ ...file, options: optionsFor(file.kind, options) }));
  return importInputs(config, inputs, options);
}

/** Imports generated rows by kind. */
export function importRows(config: Config, rows: Record<string, Rows>): Promise<Record<string, Tally>> {
  const inputs = TRANSFERS.flatMap((kind) => {
    const own = rows[kind.name];
    return own ? generatedInput(kind, own) : [];
  });
  return importInputs(config, inputs, {});
}
