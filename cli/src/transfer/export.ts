import { createWriteStream } from 'node:fs';
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { UsageError, withConnection, type Config } from '@fanline/platform';
import { POSTS_EXPORT } from '@fanline/posts';
import { GRAPH_EXPORTS } from '@fanline/users';
import { to as copyTo } from 'pg-copy-streams';
import { z } from 'zod';
import type { ImportFile } from './import.ts';
import { KIND_NAMES, type KindName } from './kinds.ts';

const FORMAT = 1;
const MANIFEST = 'manifest.json';
const QUERIES: Record<KindName, string> = { ...GRAPH_EXPORTS, posts: POSTS_EXPORT };

// `rows` is written last, so that an interrupted export is known as one.
const manifestShape = z.object({
  fanline_export: z.number(),
  rows: z.record(z.string(), z.number()).optional(),
});

export async function exportAll(config: Config, folder: string): Promise<Record<string, number>> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  if ((await readdir(folder)).length > 0)
    throw new UsageError(`${folder} is not empty; export into a new folder`);
  const writeManifest = (rows?: Record<string, number>): Promise<void> =>
    writeFile(join(folder, MANIFEST), `${JSON.stringify({ fanline_export: FORMAT, rows }, null, 2)}\n`);
  await writeManifest();
  const rows: Record<string, number> = {};
  await withConnection(config, async (client) => {
    await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
    for (const kind of KIND_NAMES) {
      // JSON never holds these two characters, so with them COPY quotes and escapes nothing.
      const copy = copyTo(
        `COPY (SELECT row_to_json(rows) FROM (${QUERIES[kind]} OFFSET 0) AS rows) TO STDOUT (FORMAT csv, QUOTE e'\\x01', DELIMITER e'\\x02')`,
      );
      await pipeline(client.query(copy), createWriteStream(join(folder, `${kind}.jsonl`), { flush: true }));
      // The row count arrives after the last row; the next statement waits for it.
      await client.query('SELECT');
      rows[kind] = copy.rowCount;
    }
  });
  await writeManifest(rows);
  return rows;
}

async function exportedRows(folder: string): Promise<Record<string, number>> {
  const { data } = manifestShape.safeParse(
    await readFile(join(folder, MANIFEST), 'utf8')
      .then(JSON.parse)
      .catch(() => null),
  );
  if (!data) throw new UsageError(`${join(folder, MANIFEST)} is not the manifest of a Fanline export`);
  if (data.fanline_export > FORMAT)
    throw new UsageError(`${folder} was exported by a later release of Fanline`);
  if (!data.rows) throw new UsageError(`The export in ${folder} was interrupted; export again`);
  return data.rows;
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
