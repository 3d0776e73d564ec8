// The file of `--id-map`. Each kind adds its rows to one table, which lasts for the whole import.
import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Session } from './session.ts';
import { toCsv } from './spreadsheet.ts';

const COLUMNS = ['kind', 'id', 'owner', 'fanline_id'];

export const CREATE_ID_MAP = `CREATE TEMPORARY TABLE id_map (${COLUMNS.map((name) => `${name} text COLLATE "C"`).join()})`;

/** Runs after the commit, so that no lock is held meanwhile. */
export async function writeIdMap(session: Session, path: string): Promise<void> {
  async function* text(): AsyncGenerator<string> {
    yield toCsv([COLUMNS]);
    for await (const rows of session.read<Record<string, string | null>>(
      'SELECT DISTINCT * FROM id_map ORDER BY 1, 2, 3',
    ))
      yield toCsv(rows.map((row) => COLUMNS.map((name) => row[name] ?? '')));
  }
  // A cursor needs a transaction.
  await session.run('BEGIN');
  await pipeline(text(), createWriteStream(path, { mode: 0o600 }));
  await session.run('COMMIT');
}
