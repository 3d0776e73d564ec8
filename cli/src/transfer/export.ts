import { createWriteStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { UsageError, withConnection, type Config } from '@fanline/platform';
import { to as copyTo } from 'pg-copy-streams';
import { TRANSFERS } from '../features.ts';
import { FORMAT, makeEmptyFolder, MANIFEST, OF_ONE_PERSON } from './folder.ts';
import { accountIdOf } from './session.ts';

/** With a subject it writes that one person's data, which is not for an import. */
export async function exportAll(
  config: Config,
  folder: string,
  subject?: string,
): Promise<Record<string, number>> {
  const ownerId =
    subject === undefined
      ? undefined
      : await withConnection(config, (client) => accountIdOf(client, subject));
  if (subject !== undefined && ownerId === undefined)
    throw new UsageError(`No account has the subject ${subject}`);
  await makeEmptyFolder(folder, 'export into');
  const format = ownerId === undefined ? { fanline_export: FORMAT } : { [OF_ONE_PERSON]: 1 };
  const writeManifest = (rows?: Record<string, number>): Promise<void> =>
    writeFile(join(folder, MANIFEST), `${JSON.stringify({ ...format, rows }, null, 2)}\n`);
  await writeManifest();
  const rows: Record<string, number> = {};
  await withConnection(config, async (client) => {
    await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
    for (const transfer of TRANSFERS) {
      const kind = transfer.name;
      // JSON never holds these two characters, so with them COPY quotes and escapes nothing.
      const copy = copyTo(
        `COPY (SELECT row_to_json(rows) FROM (${transfer.exportSql(ownerId)} OFFSET 0) AS rows) TO STDOUT (FORMAT csv, QUOTE e'\\x01', DELIMITER e'\\x02')`,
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
