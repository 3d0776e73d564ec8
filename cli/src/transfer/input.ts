// One kind's rows on their way into an import: from a file, or made by a program.
import { createWriteStream } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Transfer } from '@fanline/platform';
import { fitAdvice } from './advice.ts';
import type { ImportOptions } from './options.ts';
import { Progress } from './progress.ts';
import { checkFileName } from './reading/other-kinds.ts';
import { openRecords, type Records } from './reading/records.ts';
import { readText, streamOf } from './reading/text.ts';
import type { Cells, FileRow } from './row.ts';

export interface Input {
  kind: Transfer;
  path: string;
  options: ImportOptions;
  /** Set for the files of an export, which must be whole. */
  exportedRows?: number;
  open(): Promise<Records>;
  /** Reads the rows once more, and says nothing about them. It works only under --rejects. */
  reopen(): Promise<Records>;
  say(line: string): void;
  close(): Promise<void>;
}

export function fileInput(file: Pick<Input, 'kind' | 'path' | 'options' | 'exportedRows'>): Input {
  const { kind, path, options } = file;
  const progress = new Progress(kind.name, path);
  const say = (line: string): void => progress.say(fitAdvice(line, file));
  let copyFolder: string | undefined;
  const read = (onNote: (note: string) => void, onRead?: (bytes: number) => void): Promise<Records> => {
    const text = readText(copyFolder ? join(copyFolder, 'copy') : path, options.encoding, onRead);
    return openRecords(text, { kind, path, isExport: file.exportedRows !== undefined }, options, onNote);
  };
  async function* thenStop(batches: Records['batches']): AsyncGenerator<FileRow[]> {
    yield* batches;
    progress.stop();
    if (process.stderr.isTTY) console.error(`${kind.name}: read; checking and loading`);
  }
  return {
    ...file,
    async open() {
      checkFileName(path, kind.name);
      // A pipe can be read only once.
      if (options.rejects && (path === '-' || (await stat(path).catch(() => null))?.isFile() === false)) {
        copyFolder = await mkdtemp(join(tmpdir(), 'fanline-import-'));
        await pipeline(streamOf(path), createWriteStream(join(copyFolder, 'copy')));
      }
      await progress.start();
      const records = await read(say, (bytes) => progress.advance(bytes));
      return { ...records, batches: thenStop(records.batches) };
    },
    reopen: () => read(() => {}),
    say,
    async close() {
      progress.stop();
      if (copyFolder) await rm(copyFolder, { recursive: true });
    },
  };
}

export type Rows = Iterable<Cells>;

function* inBatches(rows: Rows): Generator<FileRow[]> {
  const batch: FileRow[] = [];
  let line = 0;
  for (const cells of rows) if (batch.push({ line: ++line, cells }) === 1000) yield batch.splice(0);
  yield batch;
}

/** The cells are under the columns' own names. Nobody needs notes on such rows, but their faults are printed. */
export function generatedInput(kind: Transfer, rows: Rows): Input {
  const open = (): Promise<Records> => Promise.resolve({ batches: inBatches(rows) });
  return {
    kind,
    path: kind.name,
    options: {},
    open,
    reopen: open,
    say: (line) => line.startsWith('line ') && console.error(`${kind.name}: ${line}`),
    close: () => Promise.resolve(),
  };
}
