import { IMPORT_LOCK, isSharded, UsageError, withConnection } from '@fanline/platform';
import type { BulkConnection, Config, Tally, Transfer } from '@fanline/platform';
import { FEATURES, TABLES, TRANSFERS } from '../features.ts';
import type { CellOptions } from './cells.ts';
import type { HeaderOptions } from './header.ts';
import { checkFileName } from './other-kinds.ts';
import { Progress } from './progress.ts';
import { readRecords } from './records.ts';
import type { Cells, FileRow } from './row.ts';
import { importFault, leaseIds, Session, type IdLease } from './session.ts';
import { stage } from './stage.ts';
import { readText } from './text.ts';
import { UTC_OFFSET } from './times.ts';

const MOST_SHOWN = 20;
const LARGE_TABLES = Object.entries(TABLES).flatMap(([name, table]) => (isSharded(table) ? name : []));

function transferNamed(kind: string): Transfer {
  const transfer = TRANSFERS.find(({ name }) => name === kind);
  if (!transfer) throw new UsageError(`There is no kind of file named ${kind}`);
  return transfer;
}

export interface ImportOptions extends Omit<CellOptions, 'isExport'>, HeaderOptions {
  dryRun?: boolean;
  skipInvalid?: boolean;
  forgetSkipped?: boolean;
  encoding?: string;
}

export interface ImportFile {
  kind: string;
  path: string;
  /** Set for the files of an export, which must be whole. */
  rows?: number;
}

interface Input extends ImportFile {
  progress: Progress;
  /** Nobody needs notes on rows that a program made. */
  isGenerated?: boolean;
  batches: AsyncIterable<FileRow[]> | Iterable<FileRow[]>;
}

async function loadInput(
  { client, lease, config }: { client: BulkConnection; lease: IdLease; config: Config },
  input: Input,
  options: ImportOptions,
): Promise<Tally> {
  let bad = 0;
  const onFault = (line: number, fault: string): void => {
    // What is skipped is named in full, so that nothing is lost unseen.
    if (++bad <= MOST_SHOWN || options.skipInvalid) input.progress.say(`line ${line}: ${fault}`);
  };
  const stopIfBad = (): void => {
    if (bad > 0 && !options.skipInvalid)
      throw new UsageError(`${bad} bad ${bad === 1 ? 'row' : 'rows'}; mend them or pass --skip-invalid`);
  };
  try {
    const kind = transferNamed(input.kind);
    const read = await stage(
      client,
      kind,
      input.batches,
      { ...options, config, isOwnList: options.as !== undefined, isExport: input.rows !== undefined },
      onFault,
    );
    if (input.rows !== undefined && read !== input.rows)
      throw new UsageError(`has ${read} rows, but the export wrote ${input.rows}`);
    stopIfBad();
    const session = new Session(
      client,
      config,
      lease,
      onFault,
      (note) => input.isGenerated || input.progress.say(note),
    );
    const tally = await kind.load(session);
    stopIfBad();
    await session.dropTables();
    return { ...tally, 'bad rows skipped': bad };
  } catch (error) {
    throw error instanceof UsageError
      ? new UsageError(`${input.path}: ${error.message}. Nothing was written.`)
      : error;
  }
}

/** One transaction, so that a killed or refused import leaves nothing behind. */
function importInputs(
  config: Config,
  inputs: Input[],
  options: ImportOptions,
): Promise<Record<string, Tally>> {
  return withConnection(config, async (client) => {
    const fault = await importFault(client);
    if (fault) throw new UsageError(fault);
    const lease = await leaseIds(client);
    // The check ends the transaction of a killed import at once, not when its statement does.
    await client.query(
      `SET work_mem = '128MB'; SET temp_buffers = '128MB'; SET client_connection_check_interval = 1000`,
    );
    await client.query(`BEGIN; SELECT pg_advisory_xact_lock(${IMPORT_LOCK})`);
    const whole = new Session(client, config, lease, () => {}, console.error);
    for (const feature of FEATURES) await feature.beforeImportStarts?.(whole, options);
    const tallies: Record<string, Tally> = {};
    for (const input of inputs)
      tallies[input.kind] = await loadInput({ client, lease, config }, input, options);
    if (options.dryRun) return tallies;
    for (const feature of FEATURES.toReversed()) await feature.beforeImportCommits?.(whole);
    await client.query('COMMIT');
    await client.query(`ANALYZE ${LARGE_TABLES.join()}`);
    return tallies;
  });
}

function inputOf(file: ImportFile, options: ImportOptions): Input {
  const progress = new Progress(file.kind, file.path);
  async function* batches(): AsyncGenerator<FileRow[]> {
    await progress.start();
    try {
      checkFileName(file.path, file.kind);
      const text = readText(file.path, options.encoding ?? 'utf-8', (bytes) => progress.advance(bytes));
      yield* readRecords(text, transferNamed(file.kind), options, (note) => progress.say(note));
    } finally {
      progress.stop();
    }
    if (process.stderr.isTTY) console.error(`${file.kind}: read; checking and loading`);
  }
  return { ...file, progress, batches: batches() };
}

function checkOptions(files: ImportFile[], { as, utcOffset, encoding }: ImportOptions): void {
  const ownerless = files.find(({ kind }) => transferNamed(kind).required < 2);
  if (as !== undefined && ownerless)
    throw new UsageError(
      `--as is for one account's own list, such as its follows, and not for ${ownerless.kind}`,
    );
  if (utcOffset && !UTC_OFFSET.test(utcOffset)) throw new UsageError('--utc-offset must look like +02:00');
  try {
    new TextDecoder(encoding).decode();
  } catch {
    throw new UsageError(`--encoding ${encoding} is unknown; try windows-1252 or utf-16le`);
  }
}

export function importFiles(
  config: Config,
  files: ImportFile[],
  options: ImportOptions = {},
): Promise<Record<string, Tally>> {
  checkOptions(files, options);
  return importInputs(
    config,
    files.map((file) => inputOf(file, options)),
    options,
  );
}

export type Rows = Iterable<Cells>;

function* inBatches(rows: Rows): Generator<FileRow[]> {
  const batch: FileRow[] = [];
  let line = 0;
  for (const cells of rows) if (batch.push({ line: ++line, cells }) === 1000) yield batch.splice(0);
  yield batch;
}

/** Imports generated rows by kind. Their cells are under the columns' own names. */
export function importRows(config: Config, rows: Record<string, Rows>): Promise<Record<string, Tally>> {
  const inputs = TRANSFERS.flatMap(({ name: kind }) =>
    rows[kind]
      ? [
          {
            kind,
            path: kind,
            isGenerated: true,
            progress: new Progress(kind, kind),
            batches: inBatches(rows[kind]),
          },
        ]
      : [],
  );
  return importInputs(config, inputs, {});
}
