import { mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { UsageError } from '@fanline/platform';
import { z } from 'zod';
import { TRANSFERS } from '../features.ts';

export interface ImportFile {
  kind: string;
  path: string;
  /** Set for the files of an export, which must be whole. */
  rows?: number;
}

const KIND_NAMES = TRANSFERS.map(({ name }) => name);

export const FORMAT = 3;
export const MANIFEST = 'manifest.json';
/** Takes the place of `fanline_export` in the manifest of one person's data, so that no release imports it. */
export const OF_ONE_PERSON = 'fanline_personal_export';

// `rows` is written last, so that an interrupted export is known as one.
const manifestShape = z.object({
  fanline_export: z.number(),
  rows: z.record(z.string(), z.number()).optional(),
});

async function exportedRows(folder: string): Promise<Record<string, number>> {
  const manifest: unknown = await readFile(join(folder, MANIFEST), 'utf8')
    .then(JSON.parse)
    .catch(() => null);
  if (OF_ONE_PERSON in Object(manifest))
    throw new UsageError(
      `${folder} is one person's export, which names no other subject and cannot be imported`,
    );
  const { data } = manifestShape.safeParse(manifest);
  if (!data) throw new UsageError(`${join(folder, MANIFEST)} is not the manifest of a Fanline export`);
  if (data.fanline_export > FORMAT)
    throw new UsageError(`${folder} was exported by a later release of Fanline`);
  if (!data.rows) throw new UsageError(`The export in ${folder} was interrupted; export again`);
  return data.rows;
}

/** For files that hold people's data. `purpose` starts the advice, as "export into" does. */
export async function makeEmptyFolder(folder: string, purpose: string): Promise<void> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if ((await readdir(folder)).length > 0)
    throw new UsageError(`${folder} is not empty; ${purpose} a new folder`);
}

/** The files of an export, or of any folder with files such as users.csv and follows.txt.gz. */
export async function filesIn(folder: string): Promise<ImportFile[]> {
  const names = await readdir(folder);
  const rows = names.includes(MANIFEST) ? await exportedRows(folder) : {};
  const files = KIND_NAMES.flatMap((kind) => {
    const found = names.filter((name) => name.toLowerCase().split('.')[0] === kind);
    if (found.length > 1)
      throw new UsageError(`${folder} has ${found.join(' and ')}; keep one file of each kind`);
    if (found.length === 0 && rows[kind]) throw new UsageError(`${folder} lacks ${kind}.jsonl`);
    return found.map((name) => ({ kind, path: join(folder, name), rows: rows[kind] }));
  });
  if (files.length === 0)
    throw new UsageError(`${folder} has no file named after one of ${KIND_NAMES.join(', ')}`);
  const unread = names.filter(
    (name) => name !== MANIFEST && !files.some(({ path }) => path === join(folder, name)),
  );
  if (unread.length > 0) console.error(`${folder}: files left out: ${unread.join(', ')}`);
  return files;
}
