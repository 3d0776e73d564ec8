import { createWriteStream } from 'node:fs';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { UsageError, withConnection, type Config } from '@fanline/platform';
import { to as copyTo } from 'pg-copy-streams';
import { TRANSFERS } from '../features.ts';
import { FORMAT, MANIFEST } from './folder.ts';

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
    for (const { name: kind, exportSql } of TRANSFERS) {
      // JSON never holds these two characters, so with them COPY quotes and escapes nothing.
      const copy = copyTo(
        `COPY (SELECT row_to_json(rows) FROM (${exportSql} OFFSET 0) AS rows) TO STDOUT (FORMAT csv, QUOTE e'\\x01', DELIMITER e'\\x02')`,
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
